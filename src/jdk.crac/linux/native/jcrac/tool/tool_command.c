/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "image/manifest.h"
#include "inputs/input_files.h"
#include "process/children.h"
#include "process/java_options.h"
#include "tool/tool_command.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/file_io.h"
#include "util/proc_files.h"
#include "util/strings_list.h"

#define DEFAULT_PATH "/usr/bin:/bin"

static const char* const CLASS_PATH_OPTIONS[] = { "-cp", "-classpath", "--class-path", NULL };
static const char* const PATH_OPTIONS[] = { "-p", "--module-path", "--upgrade-module-path", NULL };
static const char* const PATH_PREFIXES[] = { "--class-path=", "--module-path=", "-javaagent:", "@", NULL };
static const char* const SHELLS[] = { "sh", "bash", "dash", NULL };

static bool is_among(const char* word, const char* const* words) {
    while (*words != NULL && strcmp(word, *words) != 0) {
        words++;
    }
    return *words != NULL;
}

static void add_paths(Strings* command, const char* prefix, const char* list) {
    OWNED char* word = copy_text(prefix);
    OWNED char* entries = copy_text(list);
    for (char *rest = entries, *entry; (entry = strsep(&rest, ":")) != NULL;) {
        OWNED char* path = input_path_from_here(entry);
        append_text(&word, "%s%s", path, rest != NULL ? ":" : "");
    }
    strings_add(command, "%s", word);
}

static char* search(const char* name, const char* directories) {
    OWNED char* entries = copy_text(directories);
    for (char *rest = entries, *entry; (entry = strsep(&rest, ":")) != NULL;) {
        OWNED char* path = format_text("%s/%s", *entry != '\0' ? entry : ".", name);
        struct stat status;
        if (access(path, X_OK) == 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode)) {
            return input_path_from_here(path);
        }
    }
    return NULL;
}

static char* find_program(const char* name) {
    if (strchr(name, '/') != NULL) {
        return input_path_from_here(name);
    }
    OWNED char* home = jdk_home();
    OWNED char* directories = format_text("%s/bin:%s", home, getenv("PATH") ?: DEFAULT_PATH);
    return search(name, directories) ?: copy_text(name);
}

static bool is_named(const char* program, const char* name) {
    return strcmp(basename(program), name) == 0;
}

static bool is_setting_of_env(const char* word) {
    return *word != '-' && strchr(word, '=') != NULL;
}

static const char* find_path_prefix(const char* word) {
    const char* const* prefix = PATH_PREFIXES;
    while (*prefix != NULL && !starts_with(word, *prefix)) {
        prefix++;
    }
    return *prefix;
}

/* Returns the words that it leaves as they are. */
static char* const* anchor_java_options(Strings* command, char* const* words) {
    bool has_class_path = false;
    for (; *words != NULL && !java_option_is_main(*words); words++) {
        const char* prefix = find_path_prefix(*words);
        bool is_class_path = is_among(*words, CLASS_PATH_OPTIONS);
        has_class_path |= is_class_path || **words == '@' || starts_with(*words, "--class-path=");
        if (prefix != NULL && !ends_with(prefix, "=")) {
            /* It has one path, and an agent's options may follow. */
            OWNED char* here = getcwd(NULL, 0);
            const char* rest = *words + strlen(prefix);
            strings_add(command, "%s%s%s%s", prefix, *rest == '/' ? "" : here ?: "", *rest == '/' ? "" : "/", rest);
            continue;
        }
        if (prefix != NULL) {
            add_paths(command, prefix, *words + strlen(prefix));
            continue;
        }
        strings_add(command, "%s", *words);
        if (words[1] != NULL && (is_class_path || is_among(*words, PATH_OPTIONS))) {
            add_paths(command, "", *++words);
        } else if (words[1] != NULL && java_option_takes_word(*words)) {
            strings_add(command, "%s", *++words);
        }
    }
    if (*words != NULL && words[1] != NULL && strcmp(*words, "-jar") == 0) {
        strings_add(command, "-jar");
        *APPEND(command->items, command->count) = input_path_from_here(words[1]);
        return words + 2;
    }
    if (!has_class_path && *words != NULL && **words != '-' && !ends_with(*words, ".java")) {
        strings_add(command, "-cp");
        add_paths(command, "", getenv("CLASSPATH") ?: ".");
    }
    return words;
}

Strings tool_command_anchor(char* const* typed) {
    Strings command = { 0 };
    const char* program;
    do {
        program = *APPEND(command.items, command.count) = find_program(*typed++);
        while (is_named(program, "env") && *typed != NULL && is_setting_of_env(*typed)) {
            strings_add(&command, "%s", *typed++);
        }
    } while (is_named(program, "env") && *typed != NULL && **typed != '-');
    if (is_named(program, "java")) {
        typed = anchor_java_options(&command, typed);
    } else if (is_among(basename(program), SHELLS) && *typed != NULL && **typed != '-') {
        *APPEND(command.items, command.count) = input_path_from_here(*typed++);
    }
    strings_add_all(&command, typed);
    return command;
}

size_t tool_command_measure(const Strings* command, size_t main_arguments) {
    size_t at = 0;
    while (is_named(command->items[at], "env")) {
        while (++at < command->count && is_setting_of_env(command->items[at])) {
        }
        if (at == command->count || *command->items[at] == '-') {
            return 0;
        }
    }
    const char* program = command->items[at];
    if (is_named(program, "java")) {
        return command->count > at + main_arguments ? command->count - main_arguments : 0;
    }
    if (is_among(basename(program), SHELLS)) {
        return at + 1 < command->count && *command->items[at + 1] != '-' ? at + 2 : 0;
    }
    return at + 1;
}

Strings tool_command_for(const Manifest* manifest, char* const* arguments) {
    Strings command = { 0 };
    if (manifest->command_count > 0 && access(manifest->command[0].text, X_OK) == 0) {
        for (size_t i = 0; i < manifest->command_count; i++) {
            strings_add(&command, "%s", manifest->command[i].text);
        }
        strings_add_all(&command, arguments);
    }
    return command;
}

void tool_command_show_jdk(const char* program) {
    OWNED char* home = jdk_home();
    OWNED char* own = format_text("%s/bin/%s", home, basename(program));
    if (is_same_file(program, own)) {
        return;
    }
    if (getenv("JAVA_HOME") == NULL || !is_same_file(getenv("JAVA_HOME"), home)) {
        setenv("JAVA_HOME", home, true);
    }
    unsetenv("JRE_HOME");
    OWNED char* found = search("java", getenv("PATH") ?: DEFAULT_PATH);
    OWNED char* java = java_path();
    if (found == NULL || !is_same_file(found, java)) {
        OWNED char* path = format_text("%s/bin:%s", home, getenv("PATH") ?: DEFAULT_PATH);
        setenv("PATH", path, true);
    }
}
