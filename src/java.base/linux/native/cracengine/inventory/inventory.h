/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_INVENTORY_H
#define CRAC_INVENTORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

#include "image/manifest.h"
#include "options.h"
#include "util/error.h"
#include "util/message.h"
#include "util/path_set.h"
#include "util/strings_list.h"

/* Where the content of a carried file is to be read. */
typedef struct {
    char* path; /* NULL if only the JVM's mappings have it */
    ino_t inode;
} Source;

/* The files of a JVM that stands still, on their way into the manifest. */
typedef struct {
    Manifest* manifest;
    const Message* request;
    const Options* options;
    PathSet needed, guarded, carried; /* the manifest's records */
    PathSet loose;                    /* a rule allows these to change */
    PathSet own;                      /* the manifest's own paths */
    Strings logs;                     /* each copy opens these anew, whatever they hold */
    Source* sources;                  /* one for each carried file */
    size_t source_count;
} Inventory;

/* Describes the JVM's descriptors, mappings, code and temporary files. */
bool inventory_take(Inventory* inventory, Error* error);

/* Reads all of the files that it has only taken a fingerprint of. */
bool inventory_add_checksums(Inventory* inventory, Error* error);

/* Adds a file that a restore must find unchanged. */
bool inventory_add_need(Inventory* inventory, const char* path, Error* error);

/* Whether each copy gets a file as it is now, so that it needs no guard. */
bool inventory_is_own(const Inventory* inventory, const char* path);

/* Adds something that CRIU opens by its path. */
void inventory_add_opening(Inventory* inventory, const char* path, int access, uint64_t least_size);

/* The path of a file in the JVM's directory in /proc. */
char* inventory_proc(const Inventory* inventory, const char* name);

/* What a link in /proc points to, without the mark of a deleted file. NULL if it cannot be read. */
char* read_proc_link(const char* link, bool* deleted);

/* Whether it is a file with content of its own, unlike those of /proc and /sys. */
bool is_stored_file(const char* path);

#endif
