/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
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
#include "crac_tools.h"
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

typedef struct {
    char engine[PATH_MAX];
    JLI_List options;
    const char* mode;
    const char* what; /* the main class or jar, or NULL */
    int argc;
    char** argv;
} Launch;

static void describe(FILE* command, const Launch* launch) {
    struct timespec now;
    char text[PATH_MAX];
    add_field(command, CRAC_KEY_CWD, getcwd(text, sizeof(text)) != NULL ? text : "/");
    clock_gettime(CLOCK_REALTIME, &now);
    snprintf(text, sizeof(text), "%ld%09ld", now.tv_sec, now.tv_nsec);
    add_field(command, CRAC_KEY_LAUNCHED, text);
    /* Until now this process has done nothing but compute. */
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    snprintf(text, sizeof(text), "%ld%09ld", now.tv_sec, now.tv_nsec);
    add_field(command, CRAC_KEY_LAUNCHER_CPU, text);

    add_field(command, CRAC_KEY_TYPED_CLASS_PATH, typed_class_path);
    for (size_t i = 0; i < launch->options->size; i++) {
        add_option(command, launch->options->elements[i]);
    }
    if (launch->what != NULL) {
        add_field(command, CRAC_KEY_LAUNCH_MODE, launch->mode);
        add_field(command, CRAC_KEY_MAIN, launch->what);
        for (int i = 0; i < launch->argc; i++) {
            add_field(command, CRAC_KEY_ARG, launch->argv[i]);
        }
    }
    JLI_List typed = CracTypedArguments();
    for (size_t i = 0; i < typed->size; i++) {
        add_field(command, CRAC_KEY_TYPED_ARG, typed->elements[i]);
    }
}

/* Returns only if it fails. */
static void run_engine(const char* engine, FILE* command) {
    char number[16];
    fputc('\0', command);
    snprintf(number, sizeof(number), "%d", fileno(command));
    if (fseek(command, 0, SEEK_SET) == 0 && !ferror(command)) {
        execl(engine, engine, CRAC_COMMAND_RESTORE, number, NULL);
    }
    int cause = errno;
    fclose(command);
    errno = cause;
}

/* Any user can read a command line, and its length is limited. */
static FILE* begin_command(const Launch* launch) {
    FILE* command = fdopen(memfd_create("command", 0), "w");
    if (command != NULL) {
        describe(command, launch);
    }
    return command;
}

static void restore_from(const char* directory, const Launch* launch) {
    setenv(CRAC_SERVED_VARIABLE, directory, 1);
    FILE* command = begin_command(launch);
    if (command != NULL) {
        add_field(command, CRAC_KEY_DIRECTORY, directory);
        if (may_start_normally(launch->options)) {
            add_field(command, CRAC_KEY_FALLBACK_PROGRAM, GetExecName());
        }
        run_engine(launch->engine, command);
    }
    if (!may_start_normally(launch->options)) {
        JLI_ReportErrorMessageSys("Error: cannot run %s", launch->engine);
        exit(1);
    }
    fprintf(stderr, "Warning: starting normally, not from %s: cannot run %s: %m\n", directory, launch->engine);
}

/* Has the engine choose an image, if there may be one. Otherwise the start is a normal one. */
static void restore_any(const char* cache, const Launch* launch) {
    JLI_List tools = CracFindTools(launch->what);
    FILE* command = tools->size > 0 || cache != NULL ? begin_command(launch) : NULL;
    if (command != NULL) {
        for (size_t i = 0; i < tools->size; i++) {
            add_field(command, CRAC_KEY_CANDIDATE, tools->elements[i]);
        }
        if (tools->size == 0) {
            add_field(command, CRAC_KEY_CACHE, cache);
        }
        add_field(command, CRAC_KEY_FALLBACK_PROGRAM, GetExecName());
        run_engine(launch->engine, command);
    }
    JLI_List_free(tools);
}

static void restore_if_asked(const Launch* launch, jboolean is_java) {
    const char* directory = is_java ? restore_directory(launch->options) : NULL;
    if (directory != NULL) {
        if (!is_inherited(directory, CracTypedArguments())) {
            restore_from(directory, launch);
        }
    } else if (launch->what != NULL) {
        const char* cache = is_java ? CracLastOption(launch->options, CRAC_CACHE_OPTION) : NULL;
        restore_any(cache != NULL && *cache != '\0' ? cache : NULL, launch);
    }
}

void CracLaunch(jboolean is_java, jboolean only_prints, const char* jdkroot, const JavaVMOption* options, int count,
                const char* mode, const char* what, int argc, char** argv) {
    Launch launch = {
        .options = CracAllOptions(options, count), .mode = mode, .what = what, .argc = argc, .argv = argv
    };
    snprintf(launch.engine, sizeof(launch.engine), "%s/lib/cracengine", jdkroot);
    if (!only_prints && getenv(CRAC_FALLBACK_VARIABLE) == NULL && getenv(CRAC_BUILD_VARIABLE) == NULL) {
        restore_if_asked(&launch, is_java);
    }
    CracLimitLibcIfAsked(launch.options);
    if (getenv(CRAC_RUNS_VARIABLE) != NULL) {
        CracReserveDescriptors();
        JLI_CracArguments = JLI_MemAlloc(((size_t) argc + 1) * sizeof(char*));
        memcpy(JLI_CracArguments, argv, (size_t) argc * sizeof(char*));
        JLI_CracArguments[argc] = NULL;
    }
    JLI_List_free(launch.options);
}
