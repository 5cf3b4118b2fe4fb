/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PAGE_STREAM_H
#define CRAC_PAGE_STREAM_H

#include "codec.h"
#include "file_io.h"

/* Where pages come from and go to. These know nothing of images, so any memory can pass through them. */

/* The most that one call reads or writes. It is a multiple of every unit. */
#define PAGES_BATCH (256 << 10)

/* Bytes that are stored alike: zeros in no space, raw in their own length, or else compressed. */
typedef struct {
    uint64_t offset, length, stored;
} Piece;

/* Any thread may read from a source. */
typedef struct PageSource {
    const char* name;
    uint64_t size;
    uint32_t unit;          /* a read starts at a multiple of this, and ends at one or at the size */
    Codec codec;
    int fd;                 /* what it reads from, which a child process must keep */
    bool can_map;           /* whether that file has the pages themselves, each at its offset */

    bool (*read)(const struct PageSource* source, Section section, char* out);

    /* A piece that has the offset in it, which is below the size. */
    Piece (*piece_at)(const struct PageSource* source, uint64_t offset);

    void (*close)(struct PageSource* source);
} PageSource;

typedef struct PageSink {
    /* Takes each batch once. Several threads call it, and none starts a batch before the earlier ones are started. */
    bool (*write)(struct PageSink* sink, Section batch, const char* bytes);

    /* Frees the sink. Returns whether all is written, which needs the caller to say that it was. */
    bool (*finish)(struct PageSink* sink, bool complete);
} PageSink;

/* Copies on all cores, and finishes the sink. */
bool pages_copy(const PageSource* source, PageSink* sink);

/* Reads it all, to find damage. */
bool pages_check(const PageSource* source);

/* Each of the following owns its descriptor, and returns NULL if it fails. A sink's file is empty. */

/* A sparse file. */
PageSource* plain_source(int fd, const char* name);
PageSink* plain_sink(int fd, const char* name, uint64_t size);

/* A file in chunks that decompress on their own. The format is described in doc/image-format.md. */
PageSource* packed_source(int fd, const char* name);
PageSink* packed_sink(int fd, uint64_t size, Codec codec, uint32_t chunk_size);

#define PACKED_MIN_CHUNK (4 << 10)
#define PACKED_MAX_CHUNK (256 << 10)

uint32_t packed_default_chunk_size(Codec codec);
bool packed_is_chunk_size(uint64_t size);

#endif
