/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_COMMAND_LINE_H
#define JCRAC_COMMAND_LINE_H

#include <getopt.h>
#include <stdbool.h>
#include <stdint.h>

#include "util/error.h"

/* The words of one command. */
typedef struct {
    const char* name;
    char** typed;        /* all of the program's words, as they were given */
    char** words;        /* those that are not taken yet. They end with NULL */
    const char* subject; /* what an error is about: the first operand, once it is taken */
    bool wants_json;     /* whether a script reads stdout, also after a failure */
} Invocation;

typedef struct {
    const char* name;
    /* Prints its result. */
    bool (*run)(Invocation* invocation, Error* error);
    const char* help;
} Command;

/* A command's list of these ends with END_OF_OPTIONS. The macros below make them. */
typedef struct Option {
    const char* name;
    int argument; /* as for getopt_long */
    bool (*parse)(const struct Option* option, const char* text, Error* error);
    void* target;
    int least, most;
    const char* detail;
} Option;

#define SWITCH_OPTION(name, flag) \
    { name, no_argument, parse_switch, flag, 0, 0, NULL }
#define TEXT_OPTION(name, text) \
    { name, required_argument, parse_text_option, text, 0, 0, NULL }
/* It must not be empty. */
#define PATH_OPTION(name, text, what) \
    { name, required_argument, parse_text_option, text, 0, 0, what }
#define LIST_OPTION(name, strings) \
    { name, required_argument, parse_list, strings, 0, 0, NULL }
#define NUMBER_OPTION(name, number, least, most) \
    { name, required_argument, parse_number, number, least, most, NULL }
/* With a fraction. */
#define SECONDS_OPTION(name, millis) \
    { name, required_argument, parse_seconds, millis, 0, 0, NULL }
#define END_OF_OPTIONS \
    { NULL, 0, NULL, NULL, 0, 0, NULL }

#define MAX_SECONDS 86400

bool parse_switch(const Option* option, const char* text, Error* error);
bool parse_text_option(const Option* option, const char* text, Error* error);
bool parse_list(const Option* option, const char* text, Error* error);
bool parse_number(const Option* option, const char* text, Error* error);
/* Without a text it takes the option's detail. */
bool parse_seconds(const Option* option, const char* text, Error* error);

/* Takes the options out of the words, wherever they are. The list may be NULL. For --help it exits. */
bool take_options(Invocation* invocation, const Option* options, Error* error);

/* The same for a command whose later words are for another program. */
bool take_leading_options(Invocation* invocation, const Option* options, Error* error);

/* Takes the next word, which must be there. "%s needs WHAT" says what is missing. */
bool take_operand(Invocation* invocation, const char* what, const char** operand, Error* error);

/* These take all of the words that are left. */
bool take_image(Invocation* invocation, const char** directory, Error* error);
bool take_one_operand(Invocation* invocation, const char* what, const char** operand, Error* error);
bool take_two_operands(Invocation* invocation, const char** first, const char** second, Error* error);
/* It is NULL if there is none. */
bool take_optional_directory(Invocation* invocation, const char** directory, Error* error);

/* Ends the words at --, and returns the command that follows, or NULL. */
char** split_off_command(Invocation* invocation);

/* For the results. */
static inline double in_mib(uint64_t bytes) {
    return (double) bytes / (1 << 20);
}

#endif
