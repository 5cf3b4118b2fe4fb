/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cracimage.h"
#include "host/carried.h"
#include "host/file_locks.h"
#include "host/fingerprint.h"
#include "host/guards.h"
#include "host/host_check.h"
#include "image/manifest.h"
#include "platform/platform.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/path_set.h"
#include "util/strings_list.h"

/* CRIU puts its own descriptors above the JVM's, and no lower than this. */
#define LEAST_DESCRIPTOR_LIMIT 128
#define CRIU_DESCRIPTORS       16

bool host_check_address_space(Error* error) {
    void* page = mmap((void*) HIGH_ADDRESS, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    bool exists = page == (void*) HIGH_ADDRESS || (page == MAP_FAILED && errno == EEXIST);
    munmap(page, 1);
    if (!exists) {
        return fail(error, "this sandbox keeps the highest addresses for itself, as gVisor's systrap platform does, "
                           "and every image needs them");
    }
    return true;
}

bool host_can_set_memory_layout(void) {
    unsigned size;
    return prctl(PR_SET_MM, PR_SET_MM_MAP_SIZE, &size, 0, 0) == 0;
}

static bool check_process(const Manifest* manifest, const PathSet* absent, Error* error) {
    struct rlimit limit;
    uint64_t needed = MAX(manifest->free_fd + CRIU_DESCRIPTORS, LEAST_DESCRIPTOR_LIMIT);
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_max < needed) {
        return fail(error, "it needs a limit of %" PRIu64 " open files, and the hard limit is %" PRIu64 "; raise it",
                    needed, (uint64_t) limit.rlim_max);
    }
    if (!manifest->brk_unused && !host_can_set_memory_layout()) {
        return fail(error,
                    "it needs PR_SET_MM_MAP, which this kernel or sandbox lacks; take a new checkpoint with this JDK");
    }
    if (manifest->cwd != NULL && path_set_find(absent, manifest->cwd) < 0 && access(manifest->cwd, R_OK | X_OK) != 0) {
        return fail_system(error, "it needs its working directory %s", manifest->cwd);
    }
    return true;
}

static bool check_link(const Link* link, Error* error) {
    OWNED char* target = realpath(link->path, NULL);
    if (target != NULL && strcmp(target, link->target) != 0) {
        return fail(error, "%s leads to %s now, and the image runs the code of %s; take a new checkpoint", link->path,
                    target, link->target);
    }
    return true;
}

static bool check_opening(const Opening* opening, Error* error) {
    struct stat status;
    if (access(opening->path, (int) opening->access) != 0 || stat(opening->path, &status) != 0) {
        return fail_system(error, "it needs %s", opening->path);
    }
    if ((uint64_t) status.st_size < opening->least_size) {
        return fail(error, "%s has become shorter than the %" PRIu64 " bytes that the JVM maps", opening->path,
                    opening->least_size);
    }
    return true;
}

static bool is_to_be_read(const FileRecord* file, const PathSet* absent, const PathSet* in_doubt) {
    return path_set_find(absent, file->path) < 0 && (in_doubt == NULL || path_set_find(in_doubt, file->path) >= 0);
}

static bool check_files(const Manifest* manifest, const PathSet* absent, const PathSet* in_doubt, bool whole,
                        Error* error) {
    for (size_t i = 0; i < manifest->need_count; i++) {
        const FileRecord* file = &manifest->needs[i];
        if (is_to_be_read(file, absent, in_doubt) && !fingerprint_check(file, whole, error)) {
            return false;
        }
    }
    for (size_t i = 0; i < manifest->code_count; i++) {
        const FileRecord* file = &manifest->code[i];
        bool is_there = is_to_be_read(file, absent, in_doubt) && access(file->path, F_OK) == 0;
        if (is_there && !fingerprint_check(file, whole, error)) {
            return false;
        }
    }
    for (size_t i = 0; i < manifest->opening_count; i++) {
        const Opening* file = &manifest->openings[i];
        if (path_set_find(absent, file->path) < 0 && !check_opening(file, error)) {
            return false;
        }
    }
    return true;
}

bool host_check(const Manifest* manifest, const PathSet* absent, const PathSet* in_doubt, bool whole, Error* error) {
    if (!host_check_address_space(error) || !check_process(manifest, absent, error)) {
        return false;
    }
    for (size_t i = 0; i < manifest->link_count; i++) {
        if (!check_link(&manifest->links[i], error)) {
            return false;
        }
    }
    return check_files(manifest, absent, in_doubt, whole, error);
}

bool host_verify(const Image* image, bool whole, Strings* warnings, Error* error) {
    const Manifest* manifest = image_manifest(image);
    SCOPED(PathSet) absent = { 0 };
    if (carried_survey(image, &absent, error) < 0 || !host_check(manifest, &absent, NULL, whole, error)) {
        return false;
    }
    for (size_t i = 0; i < manifest->lock_count; i++) {
        if (!file_lock_is_free(&manifest->locks[i], error)) {
            return false;
        }
    }
    return guards_check(manifest, &absent, warnings, error);
}
