/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cache/variants.h"
#include "crac_protocol.h"
#include "image/image_layout.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/file_systems.h"
#include "util/message.h"
#include "util/path_set.h"
#include "util/strings_list.h"

#define RECORD_NAME    "variant"
#define HITS_NAME      "hits"
#define FAULT_NAME     "set-aside"
#define PROBATION_NAME "copy-"

#define HEX4            "[0-9a-f][0-9a-f][0-9a-f][0-9a-f]"
#define PROGRAM_PATTERN "program-" HEX4 HEX4 HEX4 HEX4
#define VARIANT_PATTERN HEX4 HEX4 "-" HEX4 HEX4

#define FAULT_BYTES 1024

static Strings entries_of(const char* directory, const char* pattern) {
    Strings paths = { 0 };
    SCOPED(DIR)* entries = opendir(directory);
    for (const struct dirent* entry; entries != NULL && (entry = readdir(entries)) != NULL;) {
        if (fnmatch(pattern, entry->d_name, 0) == 0) {
            strings_add(&paths, "%s/%s", directory, entry->d_name);
        }
    }
    return paths;
}

static int open_in(const char* directory, const char* name, int flags) {
    OWNED char* path = format_text("%s/%s", directory, name);
    return open(path, flags | O_CLOEXEC | O_NONBLOCK, 0600);
}

bool variants_check_private(const char* directory, Error* error) {
    struct stat status;
    if (stat(directory, &status) != 0) {
        return errno == ENOENT || fail_system(error, "cannot use %s", directory);
    }
    if (!S_ISDIR(status.st_mode)) {
        return fail(error, "%s is no directory", directory);
    }
    if ((status.st_uid != geteuid() && status.st_uid != 0) || (status.st_mode & (S_IWGRP | S_IWOTH))) {
        return fail(error,
                    "other users can write to %s, and images hold secrets and code; name a directory below it, which "
                    "the JVM then creates for itself",
                    directory);
    }
    return true;
}

void variant_set_aside(const char* path, const char* fault) {
    mkdir(path, 0700);
    OWNED char* manifest = format_text("%s/" MANIFEST_NAME, path);
    unlink(manifest);
    SCOPED(Strings) generations = entries_of(path, GENERATION_PREFIX "*");
    for (size_t i = 0; i < generations.count; i++) {
        remove_tree(generations.items[i]);
    }
    SCOPED_FD fd = open_in(path, FAULT_NAME, O_WRONLY | O_CREAT | O_EXCL);
    dprintf(fd, "%s", fault);
}

/* A copy holds a lock on its file for as long as it is on probation. */
static bool has_failed_copy(const char* path) {
    SCOPED(Strings) files = entries_of(path, PROBATION_NAME "*");
    bool has_failed = false;
    for (size_t i = 0; i < files.count; i++) {
        SCOPED_FD fd = open(files.items[i], O_RDONLY | O_CLOEXEC);
        if (fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) == 0) {
            has_failed |= lseek(fd, 0, SEEK_END) == 0;
            unlink(files.items[i]);
        }
    }
    return has_failed;
}

char* variant_find_fault(const char* path) {
    char fault[FAULT_BYTES] = "a copy has failed, or was killed, within its first seconds";
    SCOPED_FD fd = open_in(path, FAULT_NAME, O_RDONLY);
    if (fd >= 0) {
        ssize_t length = read(fd, fault, sizeof(fault) - 1);
        fault[MAX(length, 0)] = '\0';
    } else if (has_failed_copy(path)) {
        variant_set_aside(path, fault);
    } else {
        return NULL;
    }
    return copy_text(fault);
}

int variant_begin_use(const char* path) {
    mkdir(path, 0700);
    SCOPED_FD hits = open_in(path, HITS_NAME, O_WRONLY | O_CREAT | O_APPEND);
    uint64_t id;
    if (hits < 0 || write(hits, "+", 1) != 1 || getrandom(&id, sizeof(id), 0) != sizeof(id)) {
        return -1;
    }
    /* It has its lock before it has its name. */
    OWNED char* hidden = format_text("%s/." PROBATION_NAME "%" PRIx64, path, id);
    OWNED char* name = format_text("%s/" PROBATION_NAME "%" PRIx64, path, id);
    SCOPED_FD fd = open(hidden, O_WRONLY | O_CREAT | O_EXCL, 0600);
    /* On a disk that fills up, the copy could not say that it is well. */
    bool has_room = fd >= 0 && (fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, 1) == 0 || errno == EOPNOTSUPP);
    if (!has_room || flock(fd, LOCK_EX) != 0 || rename(hidden, name) != 0) {
        unlink(hidden);
        return -1;
    }
    return take_descriptor(&fd);
}

bool variant_is_complete(const Variant* variant) {
    return variant->record.fields.count > 0;
}

static Variant read_variant(const char* path) {
    Variant variant = { .path = copy_text(path) };
    SCOPED_FD record = open_in(path, RECORD_NAME, O_RDONLY);
    if (record < 0 || !message_read(&variant.record, record)) {
        Message_cleanup(&variant.record);
        variant.record = (Message){ 0 };
        return variant;
    }
    variant.created = variant.used = (time_t) message_number(&variant.record, CRAC_KEY_CREATED);
    variant.expires = variant.created + (time_t) message_number(&variant.record, CRAC_KEY_MAX_AGE);
    variant.fault = variant_find_fault(path);
    struct stat status;
    OWNED char* hits = format_text("%s/" HITS_NAME, path);
    bool has_hits = stat(hits, &status) == 0;
    if (has_hits || fstat(record, &status) == 0) {
        variant.used_nanos = nanos_of(status.st_mtim);
        variant.used = status.st_mtim.tv_sec;
    }
    variant.hits = has_hits ? (uint64_t) status.st_size : 0;
    return variant;
}

static int by_last_use(const void* first, const void* second) {
    const Variant *a = first, *b = second;
    return (a->used_nanos < b->used_nanos) - (a->used_nanos > b->used_nanos);
}

static void add_variants(Variants* variants, const char* program) {
    SCOPED(Strings) paths = entries_of(program, VARIANT_PATTERN);
    for (size_t i = 0; i < paths.count; i++) {
        *APPEND(variants->items, variants->count) = read_variant(paths.items[i]);
    }
    if (variants->count > 1) {
        qsort(variants->items, variants->count, sizeof(Variant), by_last_use);
    }
}

Variants variants_of(const char* program) {
    Variants variants = { 0 };
    add_variants(&variants, program);
    return variants;
}

static uint64_t counted_bytes;
static PathSet counted_files;

/* Training leaves a second generation for a while, which links to the files of the first. */
static int count_bytes(const char* path, const struct stat* status, int kind, struct FTW* place) {
    if (kind != FTW_NS) {
        OWNED char* file = format_text("%ju", (uintmax_t) status->st_ino);
        counted_bytes += path_set_find(&counted_files, file) < 0 ? (uint64_t) status->st_blocks * 512 : 0;
        path_set_add(&counted_files, file, 0);
    }
    return 0;
}

Variants variants_of_all(const char* root) {
    Variants variants = { 0 };
    SCOPED(Strings) programs = entries_of(root, PROGRAM_PATTERN);
    for (size_t i = 0; i < programs.count; i++) {
        add_variants(&variants, programs.items[i]);
    }
    for (Variant* variant = variants.items; variant < variants.items + variants.count; variant++) {
        counted_bytes = 0;
        nftw(variant->path, count_bytes, 4, FTW_PHYS);
        variant->bytes = counted_bytes;
        PathSet_cleanup(&counted_files);
        counted_files = (PathSet){ 0 };
    }
    return variants;
}

void Variants_cleanup(Variants* variants) {
    for (size_t i = 0; i < variants->count; i++) {
        free(variants->items[i].path);
        free(variants->items[i].fault);
        Message_cleanup(&variants->items[i].record);
    }
    free(variants->items);
}

bool variant_write_record(const char* path, const Message* record, Error* error) {
    mkdir(path, 0700);
    OWNED char* hidden = format_text("%s/." RECORD_NAME, path);
    OWNED char* name = format_text("%s/" RECORD_NAME, path);
    SCOPED_FD fd = open(hidden, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (fd < 0 || !message_write(record, fd) || rename(hidden, name) != 0) {
        return fail_system(error, "cannot write to %s", path);
    }
    return true;
}

/* Only the holder of its program's lock writes a variant. */
static bool is_abandoned(const Variant* variant, const char* own_program) {
    OWNED char* program = parent_path(variant->path);
    OWNED char* record = format_text("%s/" RECORD_NAME, variant->path);
    if (own_program != NULL && strcmp(program, own_program) == 0) {
        return true;
    }
    SCOPED_FD lock = open_in(program, VARIANTS_LOCK, O_RDONLY);
    bool is_free = lock < 0 || flock(lock, LOCK_SH | LOCK_NB) == 0;
    /* Its writer may have finished since it was listed. */
    return is_free && access(record, F_OK) != 0;
}

void variants_prune(const char* root, const char* own_program, uint64_t limit) {
    SCOPED(Variants) variants = variants_of_all(root);
    uint64_t total = 0;
    for (const Variant* variant = variants.items; variant < variants.items + variants.count; variant++) {
        if (variant_is_complete(variant) ? variant->expires < time(NULL) : is_abandoned(variant, own_program)) {
            remove_tree(variant->path);
        } else if (variant->fault == NULL && variant_is_complete(variant) && total + variant->bytes > limit) {
            variant_set_aside(variant->path, "there was no room for it within -XX:CRaCCacheSize");
        } else {
            total += variant->bytes;
        }
    }
}
