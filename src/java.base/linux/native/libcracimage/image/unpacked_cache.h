/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_UNPACKED_CACHE_H
#define CRAC_UNPACKED_CACHE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>
#include <time.h>

#include "cracimage.h"
#include "image/cache_notes.h"
#include "image/manifest.h"
#include "util/error.h"

/*
 * A directory of one user that holds packed parts in unpacked form, so that copies can map and share them.
 * An entry is named after the part's checksum and size. It appears in one step, and is dropped if it changes.
 */
typedef struct {
    int directory;
    char* path;
} UnpackedCache;

#define NO_CACHE ((UnpackedCache){ .directory = -1 })

void UnpackedCache_cleanup(UnpackedCache* cache);

typedef struct {
    char* name;
    uint64_t allocated;
    struct timespec used;
} CacheEntry;

/* Opens the cache at the path, or for NULL in the usual place. A missing one is created, or else has the directory -1.
 */
bool cache_open(UnpackedCache* cache, const char* path, bool create, Error* error);

/* Opens the entry for a packed part of an image, or returns -1. */
int cache_find(const UnpackedCache* cache, const Image* image, const FileRecord* part);

/* Adds that entry, and removes those that were used longest ago to stay within the limit. Fails while another process
 * adds one. */
bool cache_add(const UnpackedCache* cache, const Image* image, const FileRecord* part, uint64_t limit, Error* error);

/* The same steps for any other entry, such as a download. Both return a descriptor, or -1. */
int cache_open_entry(const UnpackedCache* cache, const char* name, uint64_t size);
int cache_begin_entry(const UnpackedCache* cache, uint64_t size, uint64_t limit, Error* error);

/* The file has no name until it is whole and on disk, so nothing remains of a failure. */
bool cache_finish_entry(const UnpackedCache* cache, int fd, const char* name, Error* error);

typedef struct {
    CacheEntry* items; /* the last used first */
    size_t count;
} CacheEntries;

bool cache_list(const UnpackedCache* cache, CacheEntries* entries, Error* error);

void CacheEntries_cleanup(CacheEntries* entries);

/* Copies that map the entry go on. */
bool cache_remove(const UnpackedCache* cache, const char* name, Error* error);

/* The name of the entry for a part of that image. It changes with any of the bytes that are unpacked into it. */
char* cache_entry_name(const Manifest* manifest, const FileRecord* part);

/* Removes the entries for those parts of an image that its successor lacks. */
void cache_forget_replaced(const UnpackedCache* cache, const Manifest* old, const Manifest* successor);

/* What this host has seen of a plain part's file, for the image in that directory. */
FileState cache_recall_part(const UnpackedCache* cache, const char* directory, const FileRecord* part,
                            const struct stat* file);
void cache_remember_part(const UnpackedCache* cache, const char* directory, const FileRecord* part,
                         const struct stat* file, FileState state);

#endif
