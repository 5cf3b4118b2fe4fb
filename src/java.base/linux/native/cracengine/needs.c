/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fingerprint.h"
#include "needs.h"
#include "problem.h"

static bool add(Manifest* manifest, const char* path) {
    struct stat status;
    for (size_t i = 0; i < manifest->need_count; i++) {
        if (strcmp(manifest->needs[i].path, path) == 0) {
            return true;
        }
    }
    /* CRIU saves or refuses deleted files. Those of /proc and /sys have no blocks. */
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_blocks == 0) {
        return true;
    }
    return fingerprint_take(APPEND(manifest->needs, manifest->need_count), path);
}

static bool is_captured(const Manifest* manifest, uint64_t address, const char* path) {
    for (size_t i = 0; i < manifest->range_count; i++) {
        const Range* range = &manifest->ranges[i];
        if (range->start <= address && address < range->end && strcmp(range->policy, "capture") == 0) {
            return true;
        }
    }
    /* The image that this JVM was restored from. */
    return fnmatch("*/pages-[0-9]*.img", path, 0) == 0;
}

bool needs_add_mapped(Manifest* manifest) {
    FILE* maps = fopen(format_text("/proc/%" PRIu64 "/maps", manifest->pid), "re");
    if (maps == NULL) {
        return system_problem("cannot read the JVM's mappings");
    }
    bool ok = true;
    char* line = NULL;
    size_t capacity = 0;
    while (ok && getline(&line, &capacity, maps) > 0) {
        uint64_t start, end;
        char mode[5];
        if (strchr(line, '/') == NULL || sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s", &start, &end, mode) != 3) {
            continue;
        }
        /* The line has the path too, but with a newline escaped in a way that cannot be undone. */
        char link[96], path[PATH_MAX] = "";
        snprintf(link, sizeof(link), "/proc/%" PRIu64 "/map_files/%" PRIx64 "-%" PRIx64, manifest->pid, start, end);
        if (readlink(link, path, sizeof(path) - 1) < 0) {
            /* Native code may have unmapped it meanwhile. */
            ok = errno == ENOENT || system_problem("cannot read the JVM's mappings");
            continue;
        }
        bool shared_and_writable = mode[1] == 'w' && mode[3] == 's';
        ok = shared_and_writable || is_captured(manifest, start, path) || add(manifest, path);
    }
    free(line);
    fclose(maps);
    return ok;
}

bool needs_add_open(Manifest* manifest, int fd) {
    /* The link's own mode shows how the file was opened. */
    struct stat link;
    char* name = format_text("/proc/%" PRIu64 "/fd/%d", manifest->pid, fd);
    char* path = realpath(name, NULL);
    return path == NULL || lstat(name, &link) != 0 || (link.st_mode & S_IWUSR) || add(manifest, path);
}
