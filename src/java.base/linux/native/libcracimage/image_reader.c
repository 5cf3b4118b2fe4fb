/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "checksum.h"
#include "directory_lock.h"
#include "image_access.h"
#include "image_layout.h"
#include "image_reader.h"
#include "packed_file.h"
#include "page_names.h"
#include "problem.h"
#include "working_set.h"

/* A checkpoint can replace the generation between the reading of the manifest and its opening. */
#define OPEN_ATTEMPTS 5

static int is_criu_core(const struct dirent* entry) {
    return fnmatch("core-[0-9]*.img", entry->d_name, 0) == 0;
}

static bool explain_missing_manifest(int directory) {
    struct dirent** cores;
    int count = scandirat(directory, ".", &cores, is_criu_core, NULL);
    for (int i = 0; i < count; i++) {
        free(cores[i]);
    }
    if (count >= 0) {
        free(cores);
    }
    return count > 0
        ? problem("it holds an image from another JDK or from CRIU itself; take the checkpoint with this JDK")
        : problem("it holds no image (there is no " MANIFEST_NAME "); take a checkpoint first");
}

bool image_read_manifest(int fd, Manifest* manifest) {
    struct stat status;
    char* text = NULL;
    bool ok = false;
    if (fstat(fd, &status) == 0 && status.st_size > MANIFEST_LIMIT) {
        problem("its manifest is larger than the limit of %d MiB", MANIFEST_LIMIT >> 20);
    } else {
        text = malloc(MANIFEST_LIMIT);
        ssize_t length = text == NULL ? -1 : pread(fd, text, MANIFEST_LIMIT, 0);
        ok = length < 0 ? system_problem("cannot read " MANIFEST_NAME) : manifest_parse(manifest, text, (size_t) length);
    }
    free(text);
    return ok;
}

static bool read_manifest(int directory, Manifest* manifest) {
    int fd = openat(directory, MANIFEST_NAME, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0) {
        return errno == ENOENT ? explain_missing_manifest(directory) : system_problem("cannot open " MANIFEST_NAME);
    }
    bool ok = image_read_manifest(fd, manifest);
    close(fd);
    return ok;
}

static int open_generation(int directory, const char* name) {
    int generation = openat(directory, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    /* A file system without locks still restores. */
    if (generation >= 0 && (directory_lock(generation, LOCK_SH, NULL),
                            faccessat(generation, MARKER_NAME, F_OK, 0) == 0)) {
        return generation;
    }
    system_problem("cannot open %s", name);
    if (generation >= 0) {
        close(generation);
    }
    return -1;
}

int image_open(const char* path, Manifest* manifest) {
    int directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0) {
        system_problem("cannot open the directory");
        return -1;
    }
    int generation = -1;
    for (int i = 0; i < OPEN_ATTEMPTS && generation < 0; i++) {
        manifest_free(manifest);
        if (!read_manifest(directory, manifest)) {
            break;
        }
        generation = open_generation(directory, manifest->generation);
    }
    close(directory);
    return generation;
}

PageSource* image_open_pages(int generation, const Manifest* manifest, const char* part) {
    PageSource* stored = image_open_part(generation, manifest, part);
    if (unpacked_name(part) == NULL) {
        return stored;
    }
    /* Damage that is found now refuses a restore, and later it would end the copy. */
    PageSource* source = packed_source(stored);
    if (source != NULL && !packed_load_index(source)) {
        source->close(source);
        return NULL;
    }
    return source;
}

bool image_check_parts(int generation, const Manifest* manifest) {
    for (size_t i = 0; i < manifest->part_count; i++) {
        const FileRecord* part = &manifest->parts[i];
        struct stat status;
        if (fstatat(generation, part->path, &status, 0) != 0) {
            return system_problem("the image is incomplete: %s/%s", manifest->generation, part->path);
        }
        if ((uint64_t) status.st_size != part->size) {
            return problem("the image is damaged: %s/%s has %" PRIu64 " bytes instead of %" PRIu64,
                           manifest->generation, part->path, (uint64_t) status.st_size, part->size);
        }
    }
    return true;
}

bool image_verify_part(int generation, const Manifest* manifest, const FileRecord* part) {
    PageSource* source = image_open_part(generation, manifest, part->path);
    return source != NULL && image_verify_opened_part(source, part);
}

bool image_verify_opened_part(PageSource* source, const FileRecord* part) {
    uint64_t checksum;
    bool read = pages_checksum(source, (Section) { 0, part->size }, &checksum);
    source->close(source);
    /* The memory of a transient image has no checksum. */
    return read && (checksum == part->checksum || (part->checksum == 0 && holds_memory(part->path))
                    || problem("the image is damaged: %s is not as it was written", part->path));
}

bool image_is_small_part(const char* part) {
    /* These have checksums of their own, which count when they are read. */
    return !holds_memory(part) && strcmp(part, CARRIED_NAME) != 0 && strcmp(part, WORKING_SET_NAME) != 0 && strcmp(part, SIGNATURE_NAME) != 0;
}

bool image_verify_small_parts(int generation, const Manifest* manifest) {
    for (const FileRecord* part = manifest->parts; part < manifest->parts + manifest->part_count; part++) {
        if (image_is_small_part(part->path) && !image_verify_part(generation, manifest, part)) {
            return false;
        }
    }
    return true;
}

static bool unpacks(int generation, const Manifest* manifest, const char* part) {
    PageSource* source = image_open_pages(generation, manifest, part);
    bool ok = source != NULL && pages_check(source);
    if (source != NULL) {
        source->close(source);
    }
    return ok;
}

bool image_verify(int generation, const Manifest* manifest) {
    for (const FileRecord* part = manifest->parts; part < manifest->parts + manifest->part_count; part++) {
        if ((unpacked_name(part->path) != NULL && !unpacks(generation, manifest, part->path))
                || !image_verify_part(generation, manifest, part)) {
            return false;
        }
    }
    return working_set_read(&(WorkingSet) { 0 }, generation, manifest);
}
