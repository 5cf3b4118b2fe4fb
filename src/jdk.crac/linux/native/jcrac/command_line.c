/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "command_line.h"
#include "commands.h"
#include "util/error.h"
#include "util/strings_list.h"

#define MAX_OPTIONS 16

bool parse_switch(const Option* option, const char* text, Error* error) {
    *(bool*) option->target = true;
    return true;
}

bool parse_text_option(const Option* option, const char* text, Error* error) {
    if (option->detail != NULL && *text == '\0') {
        return fail_as(error, ERROR_USAGE, "--%s needs %s", option->name, option->detail);
    }
    *(const char**) option->target = text;
    return true;
}

bool parse_list(const Option* option, const char* text, Error* error) {
    strings_add(option->target, "%s", text);
    return true;
}

bool parse_number(const Option* option, const char* text, Error* error) {
    char* end;
    long value = strtol(text, &end, 10);
    if (end == text || *end != '\0' || value < option->least || value > option->most) {
        return fail_as(error, ERROR_USAGE, "--%s is a number from %d to %d, not '%s'", option->name, option->least,
                       option->most, text);
    }
    *(int*) option->target = (int) value;
    return true;
}

bool parse_seconds(const Option* option, const char* text, Error* error) {
    char* end;
    double seconds = strtod(text != NULL ? text : option->detail, &end);
    bool is_in_range = seconds >= 0.001 && seconds <= MAX_SECONDS;
    if (*end != '\0' || !is_in_range) {
        return fail_as(error, ERROR_USAGE, "--%s is a number of seconds from 0.001 to %d, not '%s'", option->name,
                       MAX_SECONDS, text);
    }
    *(int*) option->target = (int) (seconds * 1000);
    return true;
}

static bool unknown_option(const Invocation* invocation, const char* word, Error* error) {
    if (optopt != 0) {
        return fail_as(error, ERROR_USAGE, "%s has no option -%c", invocation->name, optopt);
    }
    return fail_as(error, ERROR_USAGE, "%s has no option %.*s", invocation->name, (int) strcspn(word, "="), word);
}

static bool take(Invocation* invocation, const Option* options, const char* short_options, Error* error) {
    struct option table[MAX_OPTIONS + 2] = { { "help", no_argument, NULL, 'h' } };
    for (int i = 0; options != NULL && options[i].name != NULL; i++) {
        table[i + 1] = (struct option){ options[i].name, options[i].argument, NULL, 0 };
    }
    /* getopt passes over the first word, which is the command's name. */
    char** words = invocation->words - 1;
    int count = 0;
    while (words[count] != NULL) {
        count++;
    }
    for (int index, found; (found = getopt_long(count, words, short_options, table, &index)) != -1;) {
        if (found == 'h') {
            exit(!print_help(stdout));
        }
        if (found == ':') {
            return fail_as(error, ERROR_USAGE, "%s needs a value", words[optind - 1]);
        }
        if (found == '?') {
            return unknown_option(invocation, words[optind - 1], error);
        }
        const Option* option = &options[index - 1];
        if (!option->parse(option, optarg, error)) {
            return false;
        }
    }
    invocation->words = words + optind;
    return true;
}

bool take_options(Invocation* invocation, const Option* options, Error* error) {
    return take(invocation, options, ":h", error);
}

bool take_leading_options(Invocation* invocation, const Option* options, Error* error) {
    return take(invocation, options, "+:h", error);
}

bool take_operand(Invocation* invocation, const char* what, const char** operand, Error* error) {
    *operand = *invocation->words;
    if (*operand == NULL || **operand == '\0') {
        return fail_as(error, ERROR_USAGE, "%s needs %s", invocation->name, what);
    }
    invocation->subject = *invocation->words++;
    return true;
}

static bool expect_end(const Invocation* invocation, const char* what, Error* error) {
    if (*invocation->words != NULL) {
        return fail_as(error, ERROR_USAGE, "%s takes one %s, and not also '%s'", invocation->name, what,
                       *invocation->words);
    }
    return true;
}

bool take_image(Invocation* invocation, const char** directory, Error* error) {
    if (!take_operand(invocation, "an image directory", directory, error)) {
        return false;
    }
    return expect_end(invocation, "directory", error);
}

bool take_one_operand(Invocation* invocation, const char* what, const char** operand, Error* error) {
    if (!take_operand(invocation, what, operand, error)) {
        return false;
    }
    return expect_end(invocation, "operand", error);
}

bool take_two_operands(Invocation* invocation, const char** first, const char** second, Error* error) {
    if (!take_operand(invocation, "two operands", first, error)) {
        return false;
    }
    *second = invocation->words[0];
    if (*second == NULL || **second == '\0' || invocation->words[1] != NULL) {
        return fail_as(error, ERROR_USAGE, "%s takes two operands", invocation->name);
    }
    return true;
}

bool take_optional_directory(Invocation* invocation, const char** directory, Error* error) {
    *directory = *invocation->words;
    if (*directory != NULL) {
        invocation->subject = *invocation->words++;
    }
    return expect_end(invocation, "directory", error);
}

char** split_off_command(Invocation* invocation) {
    char** word = invocation->words;
    while (*word != NULL && strcmp(*word, "--") != 0) {
        word++;
    }
    if (word[0] == NULL || word[1] == NULL) {
        return NULL;
    }
    *word = NULL;
    return word + 1;
}
