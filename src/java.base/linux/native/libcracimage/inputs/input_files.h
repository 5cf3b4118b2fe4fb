/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_INPUT_FILES_H
#define CRAC_INPUT_FILES_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

#include "inputs/inputs.h"

/* The digests of files and directories as they are now. A checkpoint and a restore take them alike. */

/* An absolute path without empty and "." names. The caller frees it. */
char* input_absolute_path(const char* directory, const char* path);

/* The same, from the working directory. */
char* input_path_from_here(const char* path);

/*
 * It is the same only while the file has not changed since, and this host has not booted again. Where that cannot be
 * told, it is INPUT_OUTDATED.
 */
uint64_t input_file_stamp(const Inputs* inputs, const struct stat* status);

/* Of a file's content. INPUT_MISSING if it cannot be read. */
uint64_t input_file_digest(const Inputs* inputs, const char* path);

/* Of the names in a directory, in the same way. */
uint64_t input_listing_digest(const Inputs* inputs, const char* path);

/* Whether each container has its own of this file, so that it is compared by what it means. */
bool input_is_resolver_file(const char* path);

#endif
