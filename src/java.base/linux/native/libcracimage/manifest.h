/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_MANIFEST_H
#define CRAC_MANIFEST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The format is described in doc/image-format.md. */
#define MANIFEST_MAGIC   "Thaw CRaC image "
#define MANIFEST_VERSION 1
#define MANIFEST_LIMIT   (16 << 20)

/* A range of the JVM's memory, or of the file that holds it: who owns it, and how the engine treats it. */
typedef struct {
    uint64_t start, end;
    char kind[16];
    char policy[16];
} Range;

/* A file of the generation, or one that the JVM needs. Only the latter has a fingerprint. */
typedef struct {
    uint64_t size, checksum, fingerprint;
    char* path;
} FileRecord;

/* A descriptor that is not in the engine's image, and how a restore provides it. */
typedef struct {
    int fd;
    char* recipe;
} Descriptor;

typedef struct {
    char* generation;
    char* jdk;
    char* cpu_features;
    char* memory;           /* the part that has the JVM's private memory, by its unpacked name */
    uint64_t pid;
    uint64_t created;       /* seconds since 1970 */
    uint64_t channel;       /* the descriptor on which the JVM waits for its message */
    uint64_t free_fd;       /* above all of the JVM's descriptors */
    uint64_t keep_pids, tcp_established, direct_map;

    Range* ranges;          /* by address */
    Range* spans;           /* by offset in the memory part */
    FileRecord* parts;
    FileRecord* needs;
    Descriptor* descriptors;
    size_t range_count, span_count, part_count, need_count, descriptor_count;
} Manifest;

/* Fills a zeroed manifest, which must be freed even if this fails. */
bool manifest_parse(Manifest* manifest, const char* text, size_t length);

/* Adds a range that is written as "start end kind policy". */
bool manifest_add_range(Manifest* manifest, const char* text);

/* The part of that name, or NULL. */
const FileRecord* manifest_find_part(const Manifest* manifest, const char* name);

bool manifest_is_packed(const Manifest* manifest);

/* Whether a part holds pages of memory, packed or not. */
bool holds_memory(const char* part);

/* The name that a packed part has when it is unpacked, as a new string. NULL for any other part. */
char* unpacked_name(const char* part);

char* manifest_format(const Manifest* manifest);

void manifest_free(Manifest* manifest);

#endif
