/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PAGE_STREAM_H
#define CRAC_PAGE_STREAM_H

#include <stdbool.h>
#include <stdint.h>

#include "pages/codec.h"
#include "util/error.h"
#include "util/file_io.h"

/* Where pages come from and go to. These know nothing of images, so any memory can pass through them. */

/* The most that one call reads or writes. It is a multiple of every unit. */
#define PAGES_BATCH (256 << 10)

/* Bytes that are stored alike: zeros in no space, raw in their own length, or else compressed. */
typedef struct {
    uint64_t offset, length, stored;
} Piece;

/* Any thread may read from a source. */
typedef struct PageSource {
    char* name; /* its own, or that of the source beneath */
    uint64_t size;
    uint32_t unit; /* a read starts at a multiple of this, and ends at one or at the size */
    Codec codec;
    int fd; /* what it reads from */

    bool (*read)(const struct PageSource* source, Section section, char* out, Error* error);

    /* A piece that has the offset in it, which is below the size. */
    Piece (*piece_at)(const struct PageSource* source, uint64_t offset);

    void (*close)(struct PageSource* source);
} PageSource;

void PageSource_cleanup(PageSource** source);

typedef struct PageSink {
    /* Takes each batch once. Several threads call it, and none starts a batch before the earlier ones are started. */
    bool (*write)(struct PageSink* sink, Section batch, const char* bytes, Error* error);

    /* Frees the sink. Returns whether all is written, which needs the caller to say that it was. */
    bool (*finish)(struct PageSink* sink, bool complete, Error* error);
} PageSink;

/* The piece_at of a source that knows nothing about its bytes. */
Piece pages_all_raw(const PageSource* source, uint64_t offset);

/* The same for one whose descriptor is a sparse file with its bytes. */
Piece pages_by_holes(const PageSource* source, uint64_t offset);

/* Reads a section of any length. */
bool pages_read(const PageSource* source, Section section, char* out, Error* error);

/* Copies on all cores, and finishes the sink. */
bool pages_copy(const PageSource* source, PageSink* sink, Error* error);

/* As checksum_file, but it leaves an error. */
bool pages_checksum(const PageSource* source, Section section, uint64_t* sum, Error* error);

/* Reads it all, to find damage. */
bool pages_check(const PageSource* source, Error* error);

/* Each of the following owns its descriptor, and returns NULL if it fails. A sink's file is empty. */

/* A sparse file. Its source can also be read at any offset, as one beneath another source must. */
PageSource* plain_source(int fd, const char* name, Error* error);
PageSink* plain_sink(int fd, const char* name, uint64_t size, Error* error);

/* Copies a source to such a sink. */
bool pages_copy_to_file(const PageSource* source, int fd, const char* name, Error* error);

#endif
