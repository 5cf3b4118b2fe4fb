/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_DUMP_FILE_H
#define CRAC_DUMP_FILE_H

#include <protobuf-c/protobuf-c.h>
#include <stdbool.h>
#include <stddef.h>

#include "util/error.h"

/* One of CRIU's files: two magic words, and then messages that each follow their length. */
typedef struct {
    char* name;
    char* bytes;
    size_t size, position;
    bool is_malformed;
} DumpFile;

/* A file that is missing counts as empty, since CRIU writes none then. */
DumpFile dump_file_open(int generation, const char* format, ...) __attribute__((format(printf, 2, 3)));
void DumpFile_cleanup(DumpFile* file);

/* The next message, which is never freed. NULL after the last. */
void* dump_file_next(DumpFile* file, const ProtobufCMessageDescriptor* type);

/* The bytes that follow a message, or NULL. */
const char* dump_file_take(DumpFile* file, size_t length);

/* Whether all of it has been read. */
bool dump_file_check_end(const DumpFile* file, Error* error);

/* For a file that has just one message. It frees the file, and returns NULL if it fails. */
void* dump_file_only(DumpFile file, const ProtobufCMessageDescriptor* type, Error* error);

#endif
