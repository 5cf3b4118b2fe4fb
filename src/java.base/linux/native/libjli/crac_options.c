/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include "crac_options.h"

#define OPTIONS_FILE "-XX:VMOptionsFile="
#define FLAGS_FILE   "-XX:Flags="

/* Words are separated by white space, which either kind of quote protects. */
static JLI_List split(const char* text, jboolean has_comments) {
    JLI_List words = JLI_List_new(8);
    while (text != NULL && *text != '\0') {
        if (isspace((unsigned char) *text)) {
            text++;
        } else if (has_comments && *text == '#') {
            text += strcspn(text, "\n");
        } else {
            char* word = JLI_StringDup(text);
            char* out = word;
            for (char quote = 0; *text != '\0' && (quote != 0 || !isspace((unsigned char) *text)); text++) {
                if (quote == 0 ? *text == '"' || *text == '\'' : *text == quote) {
                    quote ^= *text;
                } else {
                    *out++ = *text;
                }
            }
            *out = '\0';
            JLI_List_add(words, word);
        }
    }
    return words;
}

static JLI_List split_file(const char* path, jboolean has_comments) {
    char* text = NULL;
    size_t capacity = 0;
    struct stat status;
    /* Reading a pipe would take its content away from the VM. */
    FILE* in = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    JLI_List words = split(in != NULL && getdelim(&text, &capacity, '\0', in) > 0 ? text : NULL, has_comments);
    free(text);
    if (in != NULL) {
        fclose(in);
    }
    return words;
}

static void add_option(JLI_List options, const char* option) {
    if (JLI_StrCCmp(option, OPTIONS_FILE) != 0) {
        JLI_List_add(options, JLI_StringDup(option));
        return;
    }
    JLI_List words = split_file(option + strlen(OPTIONS_FILE), JNI_FALSE);
    for (size_t i = 0; i < words->size; i++) {
        JLI_List_add(options, JLI_StringDup(words->elements[i]));
    }
    JLI_List_free(words);
}

static void add_variable(JLI_List options, const char* name) {
    /* Like the VM, a program with raised privileges does not trust its environment. */
    JLI_List words = split(getauxval(AT_SECURE) ? NULL : getenv(name), JNI_FALSE);
    for (size_t i = 0; i < words->size; i++) {
        add_option(options, words->elements[i]);
    }
    JLI_List_free(words);
}

/* Replaces -XX:Flags by the flags in its file, which go first. */
static JLI_List expand_flags_file(JLI_List options) {
    const char* path = CracLastOption(options, FLAGS_FILE);
    JLI_List all = path != NULL ? split_file(path, JNI_TRUE) : JLI_List_new(8);
    for (size_t i = 0; i < all->size; i++) {
        size_t size = strlen(all->elements[i]) + sizeof("-XX:");
        char* option = JLI_MemAlloc(size);
        snprintf(option, size, "-XX:%s", all->elements[i]);
        JLI_MemFree(all->elements[i]);
        all->elements[i] = option;
    }
    for (size_t i = 0; i < options->size; i++) {
        if (JLI_StrCCmp(options->elements[i], FLAGS_FILE) != 0) {
            JLI_List_add(all, JLI_StringDup(options->elements[i]));
        }
    }
    JLI_List_free(options);
    return all;
}

JLI_List CracAllOptions(const JavaVMOption* options, int count) {
    JLI_List all = JLI_List_new(16);
    add_variable(all, "JAVA_TOOL_OPTIONS");
    for (int i = 0; i < count; i++) {
        add_option(all, options[i].optionString);
    }
    add_variable(all, "_JAVA_OPTIONS");
    return expand_flags_file(all);
}

JLI_List CracOptionsFromVariables(void) {
    JLI_List all = JLI_List_new(16);
    add_variable(all, "JAVA_TOOL_OPTIONS");
    add_variable(all, "JDK_JAVA_OPTIONS");
    add_variable(all, "_JAVA_OPTIONS");
    return expand_flags_file(all);
}

JLI_List CracTypedArguments(void) {
    JLI_List arguments = JLI_List_new(16);
    FILE* in = fopen("/proc/self/cmdline", "re");
    char* argument = NULL;
    size_t capacity = 0;
    while (in != NULL && getdelim(&argument, &capacity, '\0', in) > 0) {
        JLI_List_add(arguments, JLI_StringDup(argument));
    }
    free(argument);
    if (in != NULL) {
        fclose(in);
    }
    return arguments;
}

const char* CracLastOption(JLI_List options, const char* prefix) {
    const char* value = NULL;
    for (size_t i = 0; i < options->size; i++) {
        if (JLI_StrCCmp(options->elements[i], prefix) == 0) {
            value = options->elements[i] + strlen(prefix);
        }
    }
    return value;
}
