/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <string.h>
#include <sys/stat.h>

#include "crac_protocol.h"
#include "inputs/input_files.h"
#include "inputs/inputs.h"
#include "inputs/tool_directory.h"
#include "inputs/tool_options.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/strings_list.h"

#define SAME '='
#define ANY  '?'
/* A last line, after which no further word fits. */
#define END '.'

#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz"

/* What follows an @ is a file of further arguments. */
static bool is_option(const char* word) {
    return *word == '-' || *word == '@';
}

static bool is_path(const char* word) {
    return lstat(word, &(struct stat){ 0 }) == 0;
}

/* A subcommand, a goal or a setting is an option too, even if a directory has its name. */
static bool is_operand(const char* word) {
    if (is_option(word) || (*word != '\0' && word[strspn(word, LOWER_CASE "-:")] == '\0')) {
        return false;
    }
    return is_path(word) || (strpbrk(word, "/.") != NULL && strpbrk(word, "=:") == NULL);
}

/* A word can have any character, so a line has its newlines escaped. */
static char* as_line(char kind, const char* word, size_t length) {
    char* line = format_text("%c", kind);
    for (const char* at = word; at < word + length; at++) {
        if (*at == '\n' || *at == '\\') {
            append_text(&line, "\\%c", *at == '\n' ? 'n' : '\\');
        } else {
            append_text(&line, "%c", *at);
        }
    }
    return line;
}

static void add_line(char** pattern, char kind, const char* word, size_t length) {
    OWNED char* line = as_line(kind, word, length);
    append_text(pattern, "%s\n", line);
}

char* tool_options_exactly(const Strings* words) {
    char* pattern = copy_text("");
    for (size_t i = 0; i < words->count; i++) {
        add_line(&pattern, SAME, words->items[i], strlen(words->items[i]));
    }
    append_text(&pattern, "%c\n", END);
    return pattern;
}

/* The tool may have kept what it read there, and would not look at another file. */
static bool is_input(const char* word, const Inputs* inputs, const char* directory) {
    OWNED char* path = input_absolute_path(directory, word);
    FOR_INPUTS(input, inputs_of_kinds(inputs, CRAC_INPUT_READ, CRAC_INPUT_WRITTEN)) {
        OWNED char* other = input_absolute_path(directory, input_name(inputs, input));
        if (tool_is_within(other, path)) {
            return true;
        }
    }
    return false;
}

char* tool_options_pattern(const Strings* words, size_t fixed, const Inputs* inputs, const char* directory) {
    char* pattern = copy_text("");
    for (size_t i = 0; i < words->count; i++) {
        const char* word = words->items[i];
        const char* equals = *word == '-' ? strchr(word, '=') : NULL;
        const char* value = equals != NULL ? equals + 1 : word;
        bool may_be_value =
            equals != NULL || (i > 0 && *words->items[i - 1] == '-' && strchr(words->items[i - 1], '=') == NULL);
        bool is_free_file = i >= fixed && is_operand(value) && is_path(value) && !is_input(value, inputs, directory);
        if (is_free_file && may_be_value) {
            add_line(&pattern, ANY, word, (size_t) (value - word));
        } else if (i < fixed || may_be_value || !is_operand(word) || (is_path(word) && !is_free_file)) {
            add_line(&pattern, SAME, word, strlen(word));
        }
    }
    return pattern;
}

char* tool_options_find_lost_input(const char* first, const char* later, const Inputs* inputs, const char* directory) {
    OWNED char* lines = copy_text(first);
    OWNED char* all = format_text("\n%s", later);
    const char* option = NULL;
    for (char *rest = lines, *line; (line = strsep(&rest, "\n")) != NULL;) {
        bool has_dash = *line == SAME && line[1] == '-';
        if (*line == SAME && line[1] != '\0' && is_input(strrchr(line, '=') + 1, inputs, directory)) {
            OWNED char* needed =
                option != NULL && !has_dash ? format_text("\n%s\n%s\n", option, line) : format_text("\n%s\n", line);
            if (strstr(all, needed) == NULL) {
                return copy_text(line + 1);
            }
        }
        option = has_dash ? line : NULL;
    }
    return NULL;
}

char* tool_options_show(const char* pattern) {
    char* shown = copy_text("");
    const char* line = pattern;
    for (; *line == SAME || *line == ANY; line = strchr(line, '\n') + 1) {
        append_text(&shown, " %.*s%s", (int) strcspn(line + 1, "\n"), line + 1, *line == ANY ? "FILE" : "");
    }
    append_text(&shown, "%s", *line == END ? " (exactly)" : " [OPERANDS]");
    return shown;
}

size_t tool_options_count(const char* exact) {
    size_t count = 0;
    for (const char* line = exact; *line == SAME; line = strchr(line, '\n') + 1) {
        count++;
    }
    return count;
}

static bool fits_line(const char* line, const char* word) {
    size_t length = strcspn(line, "\n");
    if (*line == ANY && length == 1) {
        return is_operand(word);
    }
    OWNED char* own = as_line(*line, word, strlen(word));
    return length > 0 && *line != END && strncmp(own, line, length) == 0 && (*line == ANY || own[length] == '\0');
}

bool tool_options_fit(const char* pattern, const Strings* words) {
    const bool is_exact = ends_with(pattern, "\n.\n") || strcmp(pattern, ".\n") == 0;
    const char* line = pattern;
    bool follows_option = false;
    for (size_t i = 0; i < words->count; i++) {
        const char* word = words->items[i];
        if (fits_line(line, word)) {
            line = strchrnul(line, '\n');
            line += *line != '\0';
        } else if (is_exact || !is_operand(word) || (follows_option && *line != '\0' && line[1] != '-')) {
            /* In the last case it would be the option's value, and the one that was proved would be an operand. */
            return false;
        }
        follows_option = *word == '-';
    }
    return *line == '\0' || *line == END;
}
