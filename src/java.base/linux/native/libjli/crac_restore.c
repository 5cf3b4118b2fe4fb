/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "crac_cpu.h"
#include "crac_options.h"
#include "crac_protocol.h"
#include "crac_restore.h"
#include "crac_spellings.h"
#include "java.h"
#include "manifest_info.h"

#define RESTORE_FROM "-XX:CRaCRestoreFrom="
#define JAVA_AGENT   "-javaagent:"

JNIEXPORT char** JLI_CracArguments;

static const char* typed_class_path = "";

void CracNoteClassPath(const char* typed) {
    typed_class_path = typed;
}

static void add_field(FILE* fields, CracKey key, const char* value) {
    fprintf(fields, "%s=%s%c", crac_key_name(key), value, '\0');
}

static const char* restore_directory(JLI_List options) {
    const char* directory = CracLastOption(options, RESTORE_FROM);
    return directory != NULL && *directory != '\0' ? directory : NULL;
}

static jboolean may_start_normally(JLI_List options) {
    jboolean result = JNI_FALSE;
    for (size_t i = 0; i < options->size; i++) {
        const char* option = options->elements[i];
        if (strcmp(option, "-XX:+CRaCIgnoreRestoreIfUnavailable") == 0
            || strcmp(option, "-XX:-CRaCIgnoreRestoreIfUnavailable") == 0) {
            result = option[4] == '+';
        }
    }
    return result;
}

/* Whether the request only came in an option variable, from a JVM that has already served it. */
static jboolean is_inherited(const char* directory, JLI_List typed) {
    const char* served = getenv(CRAC_SERVED_VARIABLE);
    if (served == NULL || strcmp(served, directory) != 0 || restore_directory(typed) != NULL) {
        return JNI_FALSE;
    }
    JLI_List inherited = CracOptionsFromVariables();
    const char* requested = restore_directory(inherited);
    return requested != NULL && strcmp(requested, directory) == 0;
}

static void note_agent_class(const char* name, const char* value, void* found) {
    *(jboolean*) found |= strcasecmp(name, "Agent-Class") == 0;
}

static jboolean is_attachable(const char* agent) {
    jboolean found = JNI_FALSE;
    char* jar = JLI_StringDup(agent);
    jar[strcspn(jar, "=")] = '\0';
    JLI_ManifestIterate(jar, note_agent_class, &found);
    JLI_MemFree(jar);
    return found;
}

static void add_option(FILE* command, const char* option) {
    const char* flag = JLI_StrCCmp(option, "-XX:") == 0 ? option + strlen("-XX:") : "";
    const CracSpelling* spelling = crac_find_spelling(flag);
    if (spelling == NULL) {
        add_field(command, CRAC_KEY_OPTION, option);
    } else if (spelling->ours == NULL) {
        fprintf(stderr, CRAC_IDLE_FLAG_FORMAT, flag, spelling->reason);
    } else {
        fprintf(command, "%s=-XX:%s%s%c", crac_key_name(CRAC_KEY_OPTION), spelling->ours,
                flag + strlen(spelling->theirs), '\0');
    }
    if (JLI_StrCCmp(option, JAVA_AGENT) == 0 && is_attachable(option + strlen(JAVA_AGENT))) {
        add_field(command, CRAC_KEY_ATTACHABLE, option);
    }
}

static void describe(FILE* command, const char* directory, JLI_List all, JLI_List typed, const char* mode,
                     const char* what, int argc, char** argv) {
    struct timespec now;
    char text[PATH_MAX];
    add_field(command, CRAC_KEY_DIRECTORY, directory);
    add_field(command, CRAC_KEY_CWD, getcwd(text, sizeof(text)) != NULL ? text : "/");
    clock_gettime(CLOCK_REALTIME, &now);
    snprintf(text, sizeof(text), "%ld%09ld", now.tv_sec, now.tv_nsec);
    add_field(command, CRAC_KEY_LAUNCHED, text);
    /* Until now this process has done nothing but compute. */
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    snprintf(text, sizeof(text), "%ld%09ld", now.tv_sec, now.tv_nsec);
    add_field(command, CRAC_KEY_LAUNCHER_CPU, text);

    add_field(command, CRAC_KEY_TYPED_CLASS_PATH, typed_class_path);
    for (size_t i = 0; i < all->size; i++) {
        add_option(command, all->elements[i]);
    }
    if (what != NULL) {
        add_field(command, CRAC_KEY_LAUNCH_MODE, mode);
        add_field(command, CRAC_KEY_MAIN, what);
        for (int i = 0; i < argc; i++) {
            add_field(command, CRAC_KEY_ARG, argv[i]);
        }
    }
    for (size_t i = 0; i < typed->size; i++) {
        add_field(command, CRAC_KEY_TYPED_ARG, typed->elements[i]);
    }
    if (may_start_normally(all)) {
        add_field(command, CRAC_KEY_FALLBACK_PROGRAM, GetExecName());
    }
    fputc('\0', command);
}

void CracLaunch(jboolean may_restore, const char* jdkroot, const JavaVMOption* options, int count, const char* mode,
                const char* what, int argc, char** argv) {
    JLI_List all = CracAllOptions(options, count);
    may_restore &= getenv(CRAC_FALLBACK_VARIABLE) == NULL && getenv(CRAC_BUILD_VARIABLE) == NULL;
    const char* directory = may_restore ? restore_directory(all) : NULL;
    JLI_List typed = directory != NULL ? CracTypedArguments() : NULL;
    if (directory != NULL && !is_inherited(directory, typed)) {
        char engine[PATH_MAX], number[16];
        snprintf(engine, sizeof(engine), "%s/lib/cracengine", jdkroot);
        setenv(CRAC_SERVED_VARIABLE, directory, 1);
        /* Any user can read a command line, and its length is limited. */
        FILE* command = fdopen(memfd_create("command", 0), "w");
        if (command != NULL) {
            describe(command, directory, all, typed, mode, what, argc, argv);
            snprintf(number, sizeof(number), "%d", fileno(command));
            if (fseek(command, 0, SEEK_SET) == 0 && !ferror(command)) {
                execl(engine, engine, CRAC_COMMAND_RESTORE, number, NULL);
            }
        }
        if (!may_start_normally(all)) {
            JLI_ReportErrorMessageSys("Error: cannot run %s", engine);
            exit(1);
        }
        fprintf(stderr, "Warning: starting normally, not from %s: cannot run %s: %m\n", directory, engine);
        if (command != NULL) {
            fclose(command);
        }
    }
    CracLimitLibcIfAsked(all);
    if (getenv(CRAC_RUNS_VARIABLE) != NULL) {
        JLI_CracArguments = JLI_MemAlloc(((size_t) argc + 1) * sizeof(char*));
        memcpy(JLI_CracArguments, argv, (size_t) argc * sizeof(char*));
        JLI_CracArguments[argc] = NULL;
    }
    JLI_List_free(all);
}
