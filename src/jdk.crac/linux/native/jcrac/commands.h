/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_COMMANDS_H
#define JCRAC_COMMANDS_H

#include <stdbool.h>
#include <stdio.h>

#include "command_line.h"
#include "util/error.h"

/* Each has its options and its help in its own file. */
extern const Command BUILD_COMMAND;
extern const Command RUN_COMMAND;
extern const Command CHECK_COMMAND;
extern const Command SERVE_COMMAND;
extern const Command CLONE_COMMAND;
extern const Command EXPORT_COMMAND;
extern const Command INSPECT_COMMAND;
extern const Command VERIFY_COMMAND;
extern const Command TRAIN_COMMAND;
extern const Command PACK_COMMAND;
extern const Command UNPACK_COMMAND;
extern const Command KEYGEN_COMMAND;
extern const Command SEAL_COMMAND;
extern const Command SIGN_COMMAND;
extern const Command PUSH_COMMAND;
extern const Command PULL_COMMAND;
extern const Command CACHE_COMMAND;
extern const Command DOCTOR_COMMAND;
extern const Command VM_PACK_COMMAND;
extern const Command VM_UNPACK_COMMAND;
extern const Command VM_INSPECT_COMMAND;
extern const Command VM_VERIFY_COMMAND;
extern const Command VM_SERVE_COMMAND;
extern const Command VM_BENCH_COMMAND;

/* The help of all. Returns whether it could be written. */
bool print_help(FILE* out);

/* The exit status for a failure. */
int failure_status(const Error* failure);

/* Prints why a command has failed, and returns the exit status for that. */
int report_failure(const char* subject, const Error* failure);

#endif
