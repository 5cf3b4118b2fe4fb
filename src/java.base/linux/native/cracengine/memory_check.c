/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "memory_check.h"

/* The first response needs the cores and the disk. A JVM that is about to exit cuts the pause short. */
#define PAUSE_MS 200
#define NICENESS 10

/* It is open, so that a check which runs behind does not keep its generation from being removed. */
typedef struct {
    const FileRecord* record;
    PageSource* source;
    struct stat file;
} Part;

typedef struct {
    const char* directory;
    UnpackedCache cache;
    Part* parts;            /* those that are not known to be whole */
    size_t count;
} Check;

/* That of a clone has no checksum. */
static bool is_plain_memory(const FileRecord* part) {
    return holds_memory(part->path) && unpacked_name(part->path) == NULL && part->checksum != 0;
}

static UnpackedCache open_cache(const Options* options) {
    UnpackedCache cache = { .directory = -1 };
    if (options->cache_bytes > 0) {
        cache_open(&cache, options->cache, true);
    }
    return cache;
}

static bool check_parts(const Check* check) {
    for (const Part* part = check->parts; part < check->parts + check->count; part++) {
        bool is_whole = image_verify_opened_part(part->source, part->record);
        cache_remember_part(&check->cache, check->directory, part->record, &part->file, is_whole ? FILE_WHOLE : FILE_DAMAGED);
        if (!is_whole) {
            return false;
        }
    }
    return true;
}

_Noreturn static void check_behind(const Check* check, int jvm) {
    prctl(PR_SET_NAME, "crac-check");
    /* The next copy gains from the result, even if this one is killed. */
    prctl(PR_SET_PDEATHSIG, 0);
    poll(&(struct pollfd) { .fd = jvm, .events = POLLIN }, 1, PAUSE_MS);
    setpriority(PRIO_PROCESS, 0, NICENESS);
    const char* verdict = check_parts(check) ? "" : problem_text();
    _exit(send(jvm, verdict, strlen(verdict) + 1, MSG_NOSIGNAL) < 0);
}

static bool start_behind(Handover* handover, const Check* check) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) {
        return check_parts(check);
    }
    int* kept = NULL;
    size_t count = 0;
    *APPEND(kept, count) = ends[1];
    *APPEND(kept, count) = check->cache.directory;
    for (size_t i = 0; i < check->count; i++) {
        *APPEND(kept, count) = check->parts[i].source->fd;
    }
    pid_t pid = handover_fork(handover, kept, count);
    if (pid == 0) {
        check_behind(check, ends[1]);
    }
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return check_parts(check);
    }
    for (size_t i = 0; i < check->count; i++) {
        check->parts[i].source->close(check->parts[i].source);
    }
    return handover_descriptor(handover, CRAC_KEY_SERVER_STATUS, ends[0]) >= 0;
}

bool memory_check(Handover* handover, int generation, const Manifest* manifest, const Options* options, bool may_wait) {
    if (manifest->access != NULL || manifest_is_packed(manifest) || options->verify) {
        return true;
    }
    Check check = { .directory = message_last(handover->message, CRAC_KEY_ORIGIN, ""), .cache = open_cache(options) };
    bool has_damaged = false;
    for (const FileRecord* record = manifest->parts; record < manifest->parts + manifest->part_count; record++) {
        Part part = { .record = record };
        FileState state = FILE_WHOLE;
        if (is_plain_memory(record)) {
            fstatat(generation, record->path, &part.file, 0);
            state = cache_recall_part(&check.cache, check.directory, record, &part.file);
        }
        if (state == FILE_WHOLE) {
            continue;
        } else if ((part.source = image_open_part(generation, manifest, record->path)) == NULL) {
            return false;
        }
        *APPEND(check.parts, check.count) = part;
        has_damaged |= state == FILE_DAMAGED;
    }
    bool ok = check.count > 0 && may_wait && !has_damaged ? start_behind(handover, &check) : check_parts(&check);
    close(check.cache.directory);
    return ok;
}

void memory_check_remember(const char* directory, int generation, const Manifest* manifest, const Options* options) {
    UnpackedCache cache = { .directory = -1 };
    for (const FileRecord* part = manifest->parts; part < manifest->parts + manifest->part_count; part++) {
        struct stat file;
        if (is_plain_memory(part) && fstatat(generation, part->path, &file, 0) == 0) {
            cache = cache.directory >= 0 ? cache : open_cache(options);
            cache_remember_part(&cache, directory, part, &file, FILE_WHOLE);
        }
    }
    close(cache.directory);
}
