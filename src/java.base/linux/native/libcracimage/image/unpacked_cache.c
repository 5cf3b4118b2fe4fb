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

#include "cracimage.h"
#include "image/cache_notes.h"
#include "image/image_layout.h"
#include "image/image_verify.h"
#include "image/manifest.h"
#include "image/page_names.h"
#include "image/unpacked_cache.h"
#include "pages/page_stream.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_systems.h"
#include "util/proc_files.h"

#define CACHE_NAME      "thaw-jdk"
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
    SCOPED(CacheEntries) entries = { 0 };
    if (!note_write(cache->directory, SWEEP_SUBJECT, SWEEP_SUBJECT) || !cache_list(cache, &entries, IGNORE_ERROR)) {
        return;
    }
    for (size_t i = 0; i < entries.count; i++) {
        if (entries.items[i].used.tv_sec < limit) {
            cache_remove(cache, entries.items[i].name, IGNORE_ERROR);
        }
    }
    notes_remove_older(cache->directory, limit);
}

static bool refuse(UnpackedCache* cache, const char* demand, Error* error) {
    close(cache->directory);
    cache->directory = -1;
    return fail(error, "the cache %s must %s", cache->path, demand);
}

static bool open_at(UnpackedCache* cache, char* path, bool create, int flags, Error* error) {
    if (create) {
        mkdir(path, 0700);
    }
    struct stat status;
    *cache = (UnpackedCache){ open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC | flags), path };
    if (cache->directory < 0) {
        if (create || errno != ENOENT) {
            return fail_system(error, "cannot open the cache %s", path);
        }
        return true;
    }
    if (fstat(cache->directory, &status) != 0 || !is_private(&status)) {
        return refuse(cache, "belong to this user, and be writable by no other", error);
    }
    if (create && is_on_network(cache->directory)) {
        return refuse(cache, "be on a local file system", error);
    }
    remove_expired(cache);
    return true;
}

static const char* absolute_variable(const char* name) {
    const char* value = getenv(name);
    return value != NULL && *value == '/' ? value : NULL;
}

/* NULL for a user who has no home of their own, as many accounts for services do. */
static char* users_caches(void) {
    const char* chosen = absolute_variable("XDG_CACHE_HOME");
    if (chosen != NULL) {
        return copy_text(chosen);
    }
    const char* home = absolute_variable("HOME");
    struct stat status;
    if (home == NULL || stat(home, &status) != 0 || status.st_uid != geteuid() || access(home, W_OK) != 0) {
        return NULL;
    }
    return format_text("%s/.cache", home);
}

bool cache_open(UnpackedCache* cache, const char* path, bool create, Error* error) {
    if (path != NULL) {
        return open_at(cache, copy_text(path), create, 0, error);
    }
    OWNED char* base = users_caches();
    if (base == NULL) {
        /* Anyone can put a link here. */
        return open_at(cache, format_text("/var/tmp/" CACHE_NAME "-%u", geteuid()), create, O_NOFOLLOW, error);
    }
    if (create) {
        mkdir(base, 0700);
    }
    return open_at(cache, format_text("%s/" CACHE_NAME, base), create, 0, error);
}

void UnpackedCache_cleanup(UnpackedCache* cache) {
    descriptor_cleanup(&cache->directory);
    free(cache->path);
    *cache = NO_CACHE;
}

int cache_open_entry(const UnpackedCache* cache, const char* name, uint64_t size) {
    SCOPED_FD fd = openat(cache->directory, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    if (fstat(fd, &status) != 0 || !is_private(&status) || (uint64_t) status.st_size != size) {
        return -1;
    }
    if (note_recall_file(cache->directory, name, &status, 0) != FILE_WHOLE) {
        cache_remove(cache, name, IGNORE_ERROR);
        return -1;
    }
    note_touch(cache->directory, name);
    return take_descriptor(&fd);
}

/* The part that has the rest of a packed part's pages, or NULL. */
static const FileRecord* first_pages_of(const Manifest* manifest, const FileRecord* part) {
    bool may_lack_some = is_packed_name(part->path) && part == manifest_memory_part(manifest);
    return may_lack_some ? manifest_find_part(manifest, FIRST_PAGES_NAME) : NULL;
}

char* cache_entry_name(const Manifest* manifest, const FileRecord* part) {
    const FileRecord* first = first_pages_of(manifest, part);
    return cached_name(part->checksum ^ (first != NULL ? first->checksum : 0), part->size);
}

int cache_find(const UnpackedCache* cache, const Image* image, const FileRecord* part) {
    OWNED char* name = cache_entry_name(image_manifest(image), part);
    if (faccessat(cache->directory, name, F_OK, 0) != 0) {
        return -1;
    }
    SCOPED(PageSource)* source = image_open_pages(image, part, IGNORE_ERROR);
    return source != NULL ? cache_open_entry(cache, name, source->size) : -1;
}

static int is_entry(const struct dirent* entry) {
    return is_cached_name(entry->d_name);
}

static int last_used_first(const void* first, const void* second) {
    const struct timespec *a = &((const CacheEntry*) first)->used, *b = &((const CacheEntry*) second)->used;
    return a->tv_sec != b->tv_sec ? (a->tv_sec < b->tv_sec) - (a->tv_sec > b->tv_sec) : (int) (b->tv_nsec - a->tv_nsec);
}

bool cache_list(const UnpackedCache* cache, CacheEntries* entries, Error* error) {
    *entries = (CacheEntries){ 0 };
    struct dirent** names = NULL;
    int name_count = cache->directory < 0 ? 0 : scandirat(cache->directory, ".", &names, is_entry, NULL);
    for (int i = 0; i < name_count; i++) {
        struct stat status;
        if (fstatat(cache->directory, names[i]->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
            note_time(cache->directory, names[i]->d_name, &status.st_atim);
            *APPEND(entries->items, entries->count) =
                (CacheEntry){ copy_text(names[i]->d_name), (uint64_t) status.st_blocks * 512, status.st_atim };
        }
        free(names[i]);
    }
    free(names);
    if (entries->count > 0) {
        qsort(entries->items, entries->count, sizeof(CacheEntry), last_used_first);
    }
    if (name_count < 0) {
        return fail_system(error, "cannot list the cache %s", cache->path);
    }
    return true;
}

void CacheEntries_cleanup(CacheEntries* entries) {
    for (size_t i = 0; i < entries->count; i++) {
        free(entries->items[i].name);
    }
    free(entries->items);
}

bool cache_remove(const UnpackedCache* cache, const char* name, Error* error) {
    note_remove(cache->directory, name);
    if (unlinkat(cache->directory, name, 0) != 0 && errno != ENOENT) {
        return fail_system(error, "cannot remove %s/%s", cache->path, name);
    }
    return true;
}

void cache_forget_replaced(const UnpackedCache* cache, const Manifest* old, const Manifest* successor) {
    for (const FileRecord* part = old->parts; part < old->parts + old->part_count; part++) {
        const FileRecord* next = manifest_find_part(successor, part->path);
        OWNED char* name = cache_entry_name(old, part);
        OWNED char* kept = next != NULL ? cache_entry_name(successor, next) : copy_text("");
        if (holds_memory(part->path) && strcmp(name, kept) != 0) {
            cache_remove(cache, name, IGNORE_ERROR);
        }
    }
}

static char* subject_of_part(const char* directory, const FileRecord* part) {
    OWNED char* real = realpath(directory, NULL);
    return format_text("%s/%s", real != NULL ? real : directory, part->path);
}

FileState cache_recall_part(const UnpackedCache* cache, const char* directory, const FileRecord* part,
                            const struct stat* file) {
    OWNED char* subject = subject_of_part(directory, part);
    return note_recall_file(cache->directory, subject, file, part->checksum);
}

void cache_remember_part(const UnpackedCache* cache, const char* directory, const FileRecord* part,
                         const struct stat* file, FileState state) {
    OWNED char* subject = subject_of_part(directory, part);
    note_remember_file(cache->directory, subject, file, part->checksum, state);
}

static bool make_room(const UnpackedCache* cache, uint64_t size, uint64_t limit, Error* error) {
    if (size > limit) {
        return fail(error, "the image is larger than the cache's limit");
    }
    SCOPED(CacheEntries) entries = { 0 };
    if (!cache_list(cache, &entries, error)) {
        return false;
    }
    uint64_t total = size;
    for (size_t i = 0; i < entries.count; i++) {
        total += entries.items[i].allocated;
        if (total > limit && !cache_remove(cache, entries.items[i].name, error)) {
            return false;
        }
    }
    /* The application may need the disk too. */
    struct statvfs disk;
    if (fstatvfs(cache->directory, &disk) != 0 || disk.f_bavail * disk.f_frsize / 2 < size) {
        return fail(error, "the cache would take more than half of the free space");
    }
    return true;
}

int cache_begin_entry(const UnpackedCache* cache, uint64_t size, uint64_t limit, Error* error) {
    if (!make_room(cache, size, limit, error)) {
        return -1;
    }
    int fd = openat(cache->directory, ".", O_TMPFILE | O_RDWR | O_CLOEXEC, 0400);
    if (fd < 0) {
        fail_system(error, "cannot write to the cache %s", cache->path);
        return -1;
    }
    return fd;
}

bool cache_finish_entry(const UnpackedCache* cache, int fd, const char* name, Error* error) {
    struct stat status;
    OWNED char* unnamed = descriptor_path(fd);
    if (fsync(fd) != 0 || linkat(AT_FDCWD, unnamed, cache->directory, name, AT_SYMLINK_FOLLOW) != 0
        || fstat(fd, &status) != 0 || !note_remember_file(cache->directory, name, &status, 0, FILE_WHOLE)) {
        return fail_system(error, "cannot write to the cache %s", cache->path);
    }
    return true;
}

static bool add_locked(const UnpackedCache* cache, const Image* image, const FileRecord* part, uint64_t limit,
                       Error* error) {
    SCOPED_FD found = cache_find(cache, image, part);
    if (found >= 0) {
        return true;
    }
    OWNED char* name = cache_entry_name(image_manifest(image), part);
    const FileRecord* first = first_pages_of(image_manifest(image), part);
    unlinkat(cache->directory, name, 0);
    SCOPED(PageSource)* source = image_open_pages(image, part, error);
    /* Other images trust the entry, so its name must be true. */
    if (source == NULL || !image_verify_part(image, part, error)
        || (first != NULL && !image_verify_part(image, first, error))) {
        return false;
    }
    SCOPED_FD fd = cache_begin_entry(cache, source->size, limit, error);
    if (fd < 0 || !pages_copy_to_file(source, dup(fd), name, error)) {
        return false;
    }
    return cache_finish_entry(cache, fd, name, error);
}

bool cache_add(const UnpackedCache* cache, const Image* image, const FileRecord* part, uint64_t limit, Error* error) {
    if (flock(cache->directory, LOCK_EX | LOCK_NB) != 0) {
        return fail_system(error, "cannot lock the cache %s", cache->path);
    }
    bool ok = add_locked(cache, image, part, limit, error);
    flock(cache->directory, LOCK_UN);
    return ok;
}
