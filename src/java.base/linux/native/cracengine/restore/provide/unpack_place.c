/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "restore/provide/unpack_place.h"
#include "util/allocation.h"
#include "util/file_io.h"
#include "util/file_systems.h"

/* A limit is tight if the unpacked pages take more than one part in so many. */
#define TIGHT_SHARE 4

static uint64_t read_limit(const char* path) {
    uint64_t limit = UINT64_MAX;
    FILE* file = fopen(path, "re");
    if (file != NULL) {
        /* Without a limit it says "max". */
        if (fscanf(file, "%" SCNu64, &limit) != 1) {
            limit = UINT64_MAX;
        }
        fclose(file);
    }
    return limit;
}

/* A container has its own group at the mount point, where the walk ends. */
static uint64_t least_limit(const char* mount, char* group, const char* file) {
    uint64_t least = UINT64_MAX;
    for (char* end = strchr(group, '\n'); end != NULL; end = strrchr(group, '/')) {
        *end = '\0';
        least = MIN(least, read_limit(format_text("%s%s/%s", mount, group, file)));
    }
    return least;
}

static uint64_t memory_limit(void) {
    uint64_t limit = (uint64_t) sysconf(_SC_PHYS_PAGES) * PAGE_BYTES;
    FILE* groups = fopen("/proc/self/cgroup", "re");
    char* line = NULL;
    for (size_t capacity = 0; groups != NULL && getline(&line, &capacity, groups) > 0;) {
        uint64_t found = UINT64_MAX;
        if (strncmp(line, "0::/", 4) == 0) {
            found = least_limit("/sys/fs/cgroup", strchr(line, '/'), "memory.max");
        } else if (strstr(line, ":memory:/") != NULL) {
            found = least_limit("/sys/fs/cgroup/memory", strchr(line, '/'), "memory.limit_in_bytes");
        }
        limit = MIN(limit, found);
    }
    free(line);
    if (groups != NULL) {
        fclose(groups);
    }
    return limit;
}

/* The name that it had makes it look like any other image to the next dump. */
static int create_in(const char* directory, const char* name, uint64_t size) {
    struct statvfs disk;
    if (directory == NULL || is_in_memory(directory) || statvfs(directory, &disk) != 0
        || disk.f_bavail * disk.f_frsize / 2 < size) {
        return -1;
    }
    const char* suffix = strrchr(name, '.');
    char* path = format_text("%s/%.*s-XXXXXX%s", directory, (int) (suffix - name), name, suffix);
    int fd = mkstemps(path, (int) strlen(suffix));
    if (fd >= 0) {
        unlink(path);
    }
    /* The code cache is mapped from it. */
    if (fd >= 0 && (is_on_network(fd) || (disk.f_flag & ST_NOEXEC))) {
        close(fd);
        return -1;
    }
    return fd;
}

int unpack_place_on_disk(const char* name, uint64_t size, const char* cache_path) {
    if (size <= memory_limit() / TIGHT_SHARE) {
        return -1;
    }
    const char* directories[] = { cache_path, getenv("TMPDIR"), "/var/tmp", "/tmp" };
    int fd = -1;
    for (size_t i = 0; fd < 0 && i < COUNT(directories); i++) {
        fd = create_in(directories[i], name, size);
    }
    return fd;
}
