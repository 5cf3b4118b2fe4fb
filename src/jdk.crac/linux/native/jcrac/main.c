/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/* jcrac: looks at images and changes them. Its manual page has the details. */

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "command_line.h"
#include "commands.h"
#include "json.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/strings_list.h"

#define REFUSED   1
#define BAD_USAGE 2
#define CRASHED   3

static const Command* const COMMANDS[] = {
    &BUILD_COMMAND,   &RUN_COMMAND,       &CHECK_COMMAND,      &SERVE_COMMAND,     &CLONE_COMMAND,    &EXPORT_COMMAND,
    &INSPECT_COMMAND, &VERIFY_COMMAND,    &TRAIN_COMMAND,      &PACK_COMMAND,      &UNPACK_COMMAND,   &KEYGEN_COMMAND,
    &SEAL_COMMAND,    &SIGN_COMMAND,      &PUSH_COMMAND,       &PULL_COMMAND,      &CACHE_COMMAND,    &DOCTOR_COMMAND,
    &VM_PACK_COMMAND, &VM_UNPACK_COMMAND, &VM_INSPECT_COMMAND, &VM_VERIFY_COMMAND, &VM_SERVE_COMMAND, &VM_BENCH_COMMAND,
};

bool print_help(FILE* out) {
    fputs("Usage: jcrac COMMAND [OPTIONS] IMAGE\n\nBuilds, runs and ships the images of Java programs.\n\n", out);
    for (size_t i = 0; i < COUNT(COMMANDS); i++) {
        if (COMMANDS[i] == &VM_PACK_COMMAND) {
            fputs("\nFor the memory file of a microVM's snapshot:\n\n", out);
        }
        fputs(COMMANDS[i]->help, out);
    }
    fputs("\n"
          "  -h, --help     Print this text.\n"
          "      --version  Print the version of the JDK.\n"
          "\n"
          "The status is 0 on success, 1 for a refusal with its reason, 2 for a wrong command line,\n"
          "and 3 if the application or a copy has ended by itself.\n",
          out);
    return fflush(out) == 0;
}

static bool run_named(const char* name, Invocation* invocation, Error* error) {
    for (size_t i = 0; i < COUNT(COMMANDS); i++) {
        if (strcmp(COMMANDS[i]->name, name) == 0) {
            invocation->name = COMMANDS[i]->name;
            invocation->subject = COMMANDS[i]->name;
            return COMMANDS[i]->run(invocation, error);
        }
    }
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "-?") == 0
        || strcmp(name, "help") == 0) {
        exit(!print_help(stdout));
    }
    if (strcmp(name, "--version") == 0) {
        puts(VERSION_STRING);
        return true;
    }
    if (strcmp(name, "vm") == 0) {
        return fail_as(error, ERROR_USAGE, "vm needs pack, unpack, inspect, verify, serve or bench");
    }
    return fail_as(error, ERROR_USAGE, "there is no command '%s'", name);
}

/* Takes one word, or two for a command of vm. */
static char* take_name(Invocation* invocation) {
    const char* first = *invocation->words++;
    if (strcmp(first, "vm") != 0 || *invocation->words == NULL) {
        return copy_text(first);
    }
    const char* second = *invocation->words++;
    return *second == '-' ? copy_text(second) : format_text("vm %s", second);
}

int failure_status(const Error* failure) {
    if (failure->kind == ERROR_USAGE) {
        return BAD_USAGE;
    }
    return failure->kind == ERROR_CRASHED ? CRASHED : REFUSED;
}

int report_failure(const char* subject, const Error* failure) {
    fflush(stdout);
    if (failure->kind == ERROR_USAGE) {
        fprintf(stderr, "jcrac: %s. See jcrac --help.\n", error_text(failure));
    } else {
        fprintf(stderr, "jcrac: %s: %s\n", subject, error_text(failure));
    }
    return failure_status(failure);
}

int main(int argc, char** argv) {
    if (argc < 2) {
        print_help(stderr);
        return BAD_USAGE;
    }
    /* A size limit is an error like a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    SCOPED(Strings) typed = { 0 };
    strings_add_all(&typed, argv);
    Invocation invocation = { .typed = strings_to_vector(&typed), .words = argv + 1 };
    OWNED char* name = take_name(&invocation);
    SCOPED(Error) error = { 0 };
    if (!run_named(name, &invocation, &error)) {
        if (invocation.wants_json) {
            json_print_failure(&error);
        }
        return report_failure(invocation.subject, &error);
    }
    return fflush(stdout) != 0;
}
