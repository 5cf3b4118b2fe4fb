/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/fingerprint.h"
#include "image/manifest.h"
#include "pages/checksum.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"

#define HEAD_SIZE 4096

#define JIMAGE_MAGIC         0xCAFEDADA
#define CDS_MAGIC            0xF00BABA2
#define CDS_DYNAMIC_MAGIC    0xF00BABA8
#define LOCALE_ARCHIVE_MAGIC 0xDE020109

#define ZIP_END_SIZE    22
#define ZIP_COMMENT_MAX 0xFFFF

/* The fingerprint of a file whose format says nothing about its content. */
#define UNKNOWN_LIMIT (1 << 20)

/* A checkpoint does not wait to read all of a larger file, if its fingerprint tells enough. */
#define CHECKSUM_LIMIT (1 << 30)

static uint32_t word_at(const unsigned char* bytes, size_t index) {
    uint32_t word;
    memcpy(&word, bytes + 4 * index, sizeof(word));
    return word;
}

/* Linkers put the build id in the first page, so that core dumps have it. */
static bool has_build_id(const unsigned char* head) {
    for (size_t i = 0; i + 4 <= HEAD_SIZE / 4; i++) {
        if (word_at(head, i) == 4 && word_at(head, i + 2) == NT_GNU_BUILD_ID
            && memcmp(head + 4 * (i + 3), "GNU", 4) == 0) {
            return true;
        }
    }
    return false;
}

/*
 * The central directory has the CRC of every entry. A jar may follow a launch script.
 * Returns whether the file ends as a zip file does, and does not merely hold one.
 */
static bool find_zip_directory(int fd, uint64_t size, Section* part) {
    static unsigned char tail[ZIP_END_SIZE + ZIP_COMMENT_MAX];
    size_t length = MIN(size, sizeof(tail));
    if (pread(fd, tail, length, (off_t) (size - length)) != (ssize_t) length) {
        return false;
    }
    for (size_t from_end = ZIP_END_SIZE; from_end <= length; from_end++) {
        const unsigned char* end = tail + length - from_end;
        if (memcmp(end, "PK\5\6", 4) == 0) {
            /* The slack covers the two records that ZIP64 puts before the end. */
            part->length = MIN(size, word_at(end, 3) + from_end + 128);
            part->offset = size - part->length;
            return from_end == ZIP_END_SIZE + (end[20] | (size_t) end[21] << 8);
        }
    }
    return false;
}

/* Returns whether the part changes whenever the rest does. */
static bool find_telling_part(int fd, uint64_t size, Section* part) {
    unsigned char head[HEAD_SIZE] = { 0 };
    *part = (Section){ 0, MIN(size, UNKNOWN_LIMIT) };
    if (pread(fd, head, sizeof(head), 0) < 0) {
        return false;
    }
    bool tells = true;
    uint32_t magic = word_at(head, 0);
    if (memcmp(head, ELFMAG, SELFMAG) == 0) {
        part->length = has_build_id(head) ? HEAD_SIZE : size;
    } else if (magic == CDS_MAGIC || magic == CDS_DYNAMIC_MAGIC) {
        part->length = HEAD_SIZE;
    } else if (magic == JIMAGE_MAGIC) {
        /* The header, two tables, the locations and the strings. */
        part->length = 28 + 8 * (uint64_t) word_at(head, 4) + word_at(head, 5) + word_at(head, 6);
    } else {
        /* glibc's archive of locales starts with a table of their checksums. */
        tells = find_zip_directory(fd, size, part) || magic == LOCALE_ARCHIVE_MAGIC;
    }
    part->length = MIN(part->length, size);
    return tells || part->length == size;
}

static bool measure(const char* path, FileRecord* file, bool whole, Error* error) {
    struct stat status;
    SCOPED_FD fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &status) != 0) {
        return fail_system(error, "it needs %s", path);
    }
    Section part;
    file->size = (uint64_t) status.st_size;
    bool tells = find_telling_part(fd, file->size, &part);
    if (!checksum_file(fd, part.offset, part.length, &file->fingerprint)) {
        return fail_system(error, "it needs %s", path);
    }
    bool reads_all = !tells || (whole && file->size <= CHECKSUM_LIMIT);
    if (reads_all && !checksum_file(fd, 0, file->size, &file->checksum)) {
        return fail_system(error, "it needs %s", path);
    }
    return true;
}

bool fingerprint_take(FileRecord* file, const char* path, Error* error) {
    file->path = copy_text(path);
    return measure(path, file, false, error);
}

bool fingerprint_add_checksum(FileRecord* file, Error* error) {
    FileRecord now = *file;
    if (file->checksum == 0 && !measure(file->path, &now, true, error)) {
        return false;
    }
    file->checksum = now.checksum;
    return true;
}

static bool are_equal(const FileRecord* then, const FileRecord* now) {
    /* A file above the limit may have no checksum, and neither has any in the image of a clone. */
    return now->size == then->size && now->fingerprint == then->fingerprint
           && (now->checksum == then->checksum || then->checksum == 0);
}

bool fingerprint_fits(const FileRecord* file, const char* path) {
    FileRecord now = *file;
    return measure(path, &now, false, IGNORE_ERROR) && are_equal(file, &now);
}

bool fingerprint_check(const FileRecord* file, bool whole, Error* error) {
    FileRecord now = *file;
    if (!measure(file->path, &now, whole, error)) {
        return error_wrap(error, "%s; put that file back, or take a new checkpoint", error_text(error));
    }
    if (!are_equal(file, &now)) {
        return fail(error, "%s has changed since the checkpoint; put the old file back, or take a new checkpoint",
                    file->path);
    }
    return true;
}
