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

#include "carried.h"
#include "file_locks.h"
#include "fingerprint.h"
#include "guards.h"
#include "host_check.h"
#include "platform.h"
#include "problem.h"

/* CRIU puts its own descriptors above the JVM's, and no lower than this. */
#define LEAST_DESCRIPTOR_LIMIT 128
#define CRIU_DESCRIPTORS       16

bool host_check_address_space(void) {
    void* page = mmap((void*) HIGH_ADDRESS, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    bool exists = page == (void*) HIGH_ADDRESS || (page == MAP_FAILED && errno == EEXIST);
    munmap(page, 1);
    return exists || problem("this sandbox keeps the highest addresses for itself, as gVisor's systrap platform does, "
                             "and every image needs them");
}

bool host_can_set_memory_layout(void) {
    unsigned size;
    return prctl(PR_SET_MM, PR_SET_MM_MAP_SIZE, &size, 0, 0) == 0;
}

static bool check_process(const Manifest* manifest, const PathSet* absent) {
    struct rlimit limit;
    uint64_t needed = MAX(manifest->free_fd + CRIU_DESCRIPTORS, LEAST_DESCRIPTOR_LIMIT);
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_max < needed) {
        return problem("it needs a limit of %" PRIu64 " open files, and the hard limit is %" PRIu64 "; raise it",
                       needed, (uint64_t) limit.rlim_max);
    }
    if (!manifest->brk_unused && !host_can_set_memory_layout()) {
        return problem("it needs PR_SET_MM_MAP, which this kernel or sandbox lacks; take a new checkpoint with this JDK");
    }
    return manifest->cwd == NULL || path_set_find(absent, manifest->cwd) >= 0 || access(manifest->cwd, R_OK | X_OK) == 0
        || system_problem("it needs its working directory %s", manifest->cwd);
}

static bool check_link(const Link* link) {
    char* target = realpath(link->path, NULL);
    return target == NULL || strcmp(target, link->target) == 0
        || problem("%s leads to %s now, and the image runs the code of %s; take a new checkpoint",
                   link->path, target, link->target);
}

static bool check_opening(const Opening* opening) {
    struct stat status;
    if (access(opening->path, (int) opening->access) != 0 || stat(opening->path, &status) != 0) {
        return system_problem("it needs %s", opening->path);
    }
    return (uint64_t) status.st_size >= opening->least_size
        || problem("%s has become shorter than the %" PRIu64 " bytes that the JVM maps", opening->path, opening->least_size);
}

bool host_check(const Manifest* manifest, const PathSet* absent, bool whole) {
    bool ok = host_check_address_space() && check_process(manifest, absent);
    for (const Link* link = manifest->links; ok && link < manifest->links + manifest->link_count; link++) {
        ok = check_link(link);
    }
    for (const FileRecord* file = manifest->needs; ok && file < manifest->needs + manifest->need_count; file++) {
        ok = path_set_find(absent, file->path) >= 0 || fingerprint_check(file, whole);
    }
    for (const FileRecord* file = manifest->code; ok && file < manifest->code + manifest->code_count; file++) {
        ok = path_set_find(absent, file->path) >= 0 || access(file->path, F_OK) != 0 || fingerprint_check(file, whole);
    }
    for (const Opening* file = manifest->openings; ok && file < manifest->openings + manifest->opening_count; file++) {
        ok = path_set_find(absent, file->path) >= 0 || check_opening(file);
    }
    return ok;
}

bool host_verify(int generation, const Manifest* manifest, bool whole) {
    PathSet absent = { 0 };
    bool ok = carried_survey(generation, manifest, &absent) >= 0 && host_check(manifest, &absent, whole);
    for (const Lock* lock = manifest->locks; ok && lock < manifest->locks + manifest->lock_count; lock++) {
        ok = file_lock_is_free(lock);
    }
    return ok && guards_check(manifest, &absent, whole);
}
