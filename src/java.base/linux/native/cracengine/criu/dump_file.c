/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "criu/dump_file.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"

#define MAGIC_BYTES (2 * sizeof(uint32_t))

DumpFile dump_file_open(int generation, const char* format, ...) {
    va_list args;
    va_start(args, format);
    DumpFile file = { .name = format_list(format, args) };
    va_end(args);
    SCOPED_FD fd = openat(generation, file.name, O_RDONLY | O_CLOEXEC);
    off_t size = fd < 0 ? -1 : lseek(fd, 0, SEEK_END);
    if (size < 0) {
        file.is_malformed = errno != ENOENT;
        return file;
    }
    file.size = (size_t) size;
    file.bytes = allocate(file.size + 1);
    file.position = MIN(MAGIC_BYTES, file.size);
    file.is_malformed = !read_at(fd, file.bytes, file.size, 0);
    return file;
}

void DumpFile_cleanup(DumpFile* file) {
    free(file->name);
    free(file->bytes);
}

const char* dump_file_take(DumpFile* file, size_t length) {
    file->is_malformed |= length > file->size - file->position;
    if (file->is_malformed) {
        return NULL;
    }
    file->position += length;
    return file->bytes + file->position - length;
}

void* dump_file_next(DumpFile* file, const ProtobufCMessageDescriptor* type) {
    uint32_t length;
    const char* prefix = file->position < file->size ? dump_file_take(file, sizeof(length)) : NULL;
    if (prefix == NULL) {
        return NULL;
    }
    memcpy(&length, prefix, sizeof(length));
    const char* bytes = dump_file_take(file, length);
    void* message = bytes != NULL ? protobuf_c_message_unpack(type, NULL, length, (const uint8_t*) bytes) : NULL;
    file->is_malformed |= message == NULL;
    return message;
}

bool dump_file_check_end(const DumpFile* file, Error* error) {
    if (file->is_malformed || file->position != file->size) {
        return fail(error, "CRIU's %s has an entry that this JDK cannot read", file->name);
    }
    return true;
}

void* dump_file_only(DumpFile given, const ProtobufCMessageDescriptor* type, Error* error) {
    SCOPED(DumpFile) file = given;
    void* message = dump_file_next(&file, type);
    if (!dump_file_check_end(&file, error)) {
        return NULL;
    }
    if (message == NULL) {
        fail(error, "CRIU has left no %s", file.name);
    }
    return message;
}
