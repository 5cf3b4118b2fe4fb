/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "image_reader.h"
#include "page_names.h"
#include "problem.h"
#include "unpacked_cache.h"

#define CACHE_NAME "thaw-jdk"

/* An entry is executable code. */
static bool is_private(const struct stat* status) {
    return status->st_uid == geteuid() && (status->st_mode & (S_IWGRP | S_IWOTH)) == 0;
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
        close(cache->directory);
        cache->directory = -1;
        return problem("the cache %s must belong to this user, and be writable by no other", path);
    }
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
    /* Many file systems keep no time of the last access by themselves. */
    futimens(fd, (struct timespec[]) { { .tv_nsec = UTIME_NOW }, { .tv_nsec = UTIME_OMIT } });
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

bool cache_remove(const UnpackedCache* cache, const CacheEntry* entry) {
    return unlinkat(cache->directory, entry->name, 0) == 0 || errno == ENOENT
        || system_problem("cannot remove %s/%s", cache->path, entry->name);
}

static bool make_room(const UnpackedCache* cache, uint64_t size, uint64_t limit) {
    CacheEntry* entries;
    size_t count;
    bool ok = (size <= limit || problem("the image is larger than the cache's limit")) && cache_list(cache, &entries, &count);
    uint64_t total = size;
    for (size_t i = 0; ok && i < count; i++) {
        total += entries[i].allocated;
        ok = total <= limit || cache_remove(cache, &entries[i]);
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
    return (fsync(fd) == 0 && linkat(AT_FDCWD, format_text("/proc/self/fd/%d", fd), cache->directory, name, AT_SYMLINK_FOLLOW) == 0)
        || system_problem("cannot write to the cache %s", cache->path);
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
