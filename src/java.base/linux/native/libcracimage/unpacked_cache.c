/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

#include "cache_notes.h"
#include "file_systems.h"
#include "image_reader.h"
#include "page_names.h"
#include "problem.h"
#include "unpacked_cache.h"

#define CACHE_NAME "thaw-jdk"
#define SECONDS_PER_DAY 86400
/* The time of this note is that of the last search for what has expired. */
#define SWEEP_SUBJECT "sweep"

/* An entry is executable code. */
static bool is_private(const struct stat* status) {
    return status->st_uid == geteuid() && (status->st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

static void remove_expired(const UnpackedCache* cache) {
    struct timespec swept;
    time_t now = time(NULL), limit = now - CACHE_EXPIRY_DAYS * SECONDS_PER_DAY;
    if (note_time(cache->directory, SWEEP_SUBJECT, &swept) && now - swept.tv_sec < SECONDS_PER_DAY) {
        return;
    }
    CacheEntry* entries;
    size_t count;
    if (!note_write(cache->directory, SWEEP_SUBJECT, SWEEP_SUBJECT) || !cache_list(cache, &entries, &count)) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (entries[i].used.tv_sec < limit) {
            cache_remove(cache, entries[i].name);
        }
        free(entries[i].name);
    }
    free(entries);
    notes_remove_older(cache->directory, limit);
}

static bool refuse(UnpackedCache* cache, const char* demand) {
    close(cache->directory);
    cache->directory = -1;
    return problem("the cache %s must %s", cache->path, demand);
}

static bool open_at(UnpackedCache* cache, char* path, bool create, int flags) {
    if (create) {
        mkdir(path, 0700);
    }
    struct stat status;
    *cache = (UnpackedCache) { open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC | flags), path };
    if (cache->directory < 0) {
        return (!create && errno == ENOENT) || system_problem("cannot open the cache %s", path);
    } else if (fstat(cache->directory, &status) != 0 || !is_private(&status)) {
        return refuse(cache, "belong to this user, and be writable by no other");
    } else if (create && is_on_network(cache->directory)) {
        return refuse(cache, "be on a local file system");
    }
    remove_expired(cache);
    return true;
}

static const char* absolute_variable(const char* name) {
    const char* value = getenv(name);
    return value != NULL && *value == '/' ? value : NULL;
}

bool cache_open(UnpackedCache* cache, const char* path, bool create) {
    if (path != NULL) {
        return open_at(cache, format_text("%s", path), create, 0);
    }
    const char* base = absolute_variable("XDG_CACHE_HOME");
    const char* home = absolute_variable("HOME");
    struct stat status;
    if (base == NULL && home != NULL && stat(home, &status) == 0 && status.st_uid == geteuid() && access(home, W_OK) == 0) {
        base = format_text("%s/.cache", home);
    } else if (base == NULL) {
        /* Many accounts for services have no home. Anyone can put a link here. */
        return open_at(cache, format_text("/var/tmp/" CACHE_NAME "-%u", geteuid()), create, O_NOFOLLOW);
    }
    if (create) {
        mkdir(base, 0700);
    }
    return open_at(cache, format_text("%s/" CACHE_NAME, base), create, 0);
}

int cache_open_entry(const UnpackedCache* cache, const char* name, uint64_t size) {
    int fd = openat(cache->directory, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    if (fstat(fd, &status) != 0 || !is_private(&status) || (uint64_t) status.st_size != size) {
        close(fd);
        return -1;
    }
    if (note_recall_file(cache->directory, name, &status, 0) != FILE_WHOLE) {
        close(fd);
        cache_remove(cache, name);
        return -1;
    }
    note_touch(cache->directory, name);
    return fd;
}

int cache_find(const UnpackedCache* cache, int generation, const Manifest* manifest, const FileRecord* part) {
    const char* name = cached_name(part->checksum, part->size);
    PageSource* source = faccessat(cache->directory, name, F_OK, 0) == 0 ? image_open_pages(generation, manifest, part->path) : NULL;
    if (source == NULL) {
        return -1;
    }
    int fd = cache_open_entry(cache, name, source->size);
    source->close(source);
    return fd;
}

static int is_entry(const struct dirent* entry) {
    return is_cached_name(entry->d_name);
}

static int last_used_first(const void* first, const void* second) {
    const struct timespec *a = &((const CacheEntry*) first)->used, *b = &((const CacheEntry*) second)->used;
    return a->tv_sec != b->tv_sec ? (a->tv_sec < b->tv_sec) - (a->tv_sec > b->tv_sec) : (int) (b->tv_nsec - a->tv_nsec);
}

bool cache_list(const UnpackedCache* cache, CacheEntry** entries, size_t* count) {
    *entries = NULL;
    *count = 0;
    struct dirent** names = NULL;
    int name_count = cache->directory < 0 ? 0 : scandirat(cache->directory, ".", &names, is_entry, NULL);
    for (int i = 0; i < name_count; i++) {
        struct stat status;
        if (fstatat(cache->directory, names[i]->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
            note_time(cache->directory, names[i]->d_name, &status.st_atim);
            *APPEND(*entries, *count) = (CacheEntry) { format_text("%s", names[i]->d_name),
                                                       (uint64_t) status.st_blocks * 512, status.st_atim };
        }
        free(names[i]);
    }
    free(names);
    if (*count > 0) {
        qsort(*entries, *count, sizeof(CacheEntry), last_used_first);
    }
    return name_count >= 0 || system_problem("cannot list the cache %s", cache->path);
}

bool cache_remove(const UnpackedCache* cache, const char* name) {
    note_remove(cache->directory, name);
    return unlinkat(cache->directory, name, 0) == 0 || errno == ENOENT
        || system_problem("cannot remove %s/%s", cache->path, name);
}

static bool has_part_like(const Manifest* manifest, const FileRecord* part) {
    const FileRecord* other = manifest_find_part(manifest, part->path);
    return other != NULL && other->size == part->size && other->checksum == part->checksum;
}

void cache_forget_replaced(const UnpackedCache* cache, const Manifest* old, const Manifest* successor) {
    for (const FileRecord* part = old->parts; part < old->parts + old->part_count; part++) {
        if (holds_memory(part->path) && !has_part_like(successor, part)) {
            char* name = cached_name(part->checksum, part->size);
            cache_remove(cache, name);
            free(name);
        }
    }
}

static char* subject_of_part(const char* directory, const FileRecord* part) {
    char* real = realpath(directory, NULL);
    char* subject = format_text("%s/%s", real != NULL ? real : directory, part->path);
    free(real);
    return subject;
}

FileState cache_recall_part(const UnpackedCache* cache, const char* directory, const FileRecord* part,
                            const struct stat* file) {
    char* subject = subject_of_part(directory, part);
    FileState state = note_recall_file(cache->directory, subject, file, part->checksum);
    free(subject);
    return state;
}

void cache_remember_part(const UnpackedCache* cache, const char* directory, const FileRecord* part,
                         const struct stat* file, FileState state) {
    char* subject = subject_of_part(directory, part);
    note_remember_file(cache->directory, subject, file, part->checksum, state);
    free(subject);
}

static bool make_room(const UnpackedCache* cache, uint64_t size, uint64_t limit) {
    CacheEntry* entries;
    size_t count;
    bool ok = (size <= limit || problem("the image is larger than the cache's limit")) && cache_list(cache, &entries, &count);
    uint64_t total = size;
    for (size_t i = 0; ok && i < count; i++) {
        total += entries[i].allocated;
        ok = total <= limit || cache_remove(cache, entries[i].name);
    }
    /* The application may need the disk too. */
    struct statvfs disk;
    return ok && ((fstatvfs(cache->directory, &disk) == 0 && disk.f_bavail * disk.f_frsize / 2 >= size)
                  || problem("the cache would take more than half of the free space"));
}

int cache_begin_entry(const UnpackedCache* cache, uint64_t size, uint64_t limit) {
    if (!make_room(cache, size, limit)) {
        return -1;
    }
    int fd = openat(cache->directory, ".", O_TMPFILE | O_RDWR | O_CLOEXEC, 0400);
    return fd >= 0 || system_problem("cannot write to the cache %s", cache->path) ? fd : -1;
}

bool cache_finish_entry(const UnpackedCache* cache, int fd, const char* name) {
    struct stat status;
    const char* unnamed = format_text("/proc/self/fd/%d", fd);
    if (fsync(fd) != 0 || linkat(AT_FDCWD, unnamed, cache->directory, name, AT_SYMLINK_FOLLOW) != 0
            || fstat(fd, &status) != 0 || !note_remember_file(cache->directory, name, &status, 0, FILE_WHOLE)) {
        return system_problem("cannot write to the cache %s", cache->path);
    }
    return true;
}

static bool write_entry(const UnpackedCache* cache, const char* name, const PageSource* source, uint64_t limit) {
    int fd = cache_begin_entry(cache, source->size, limit);
    PageSink* sink = fd >= 0 ? plain_sink(dup(fd), name, source->size) : NULL;
    bool ok = sink != NULL && pages_copy(source, sink) && cache_finish_entry(cache, fd, name);
    close(fd);
    return ok;
}

static bool add_locked(const UnpackedCache* cache, int generation, const Manifest* manifest, const FileRecord* part, uint64_t limit) {
    int found = cache_find(cache, generation, manifest, part);
    if (found >= 0) {
        return close(found) == 0;
    }
    const char* name = cached_name(part->checksum, part->size);
    unlinkat(cache->directory, name, 0);
    PageSource* source = image_open_pages(generation, manifest, part->path);
    /* Other images trust the entry, so its name must be true. */
    bool ok = source != NULL && image_verify_part(generation, manifest, part) && write_entry(cache, name, source, limit);
    if (source != NULL) {
        source->close(source);
    }
    return ok;
}

bool cache_add(const UnpackedCache* cache, int generation, const Manifest* manifest, const FileRecord* part, uint64_t limit) {
    if (flock(cache->directory, LOCK_EX | LOCK_NB) != 0) {
        return system_problem("cannot lock the cache %s", cache->path);
    }
    bool ok = add_locked(cache, generation, manifest, part, limit);
    flock(cache->directory, LOCK_UN);
    return ok;
}
