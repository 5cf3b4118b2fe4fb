/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PACKED_FILE_H
#define CRAC_PACKED_FILE_H

#include <stdbool.h>
#include <stdint.h>

#include "pages/codec.h"
#include "pages/page_stream.h"
#include "util/error.h"

/* A file in chunks that decompress on their own. The format is described in doc/image-format.md. */

#define PACKED_MIN_CHUNK (4 << 10)
#define PACKED_MAX_CHUNK (256 << 10)

/* A chunk that shrinks by less is not worth decompressing. */
#define PACKED_DEFAULT_RAW_ABOVE 87

uint32_t packed_default_chunk_size(Codec codec);
bool packed_is_chunk_size(uint64_t size);

/* Whether a file starts as a packed one does. */
bool packed_has_magic(int fd);

typedef struct {
    Codec codec;
    uint32_t chunk_size;
    uint32_t raw_above; /* a chunk is stored raw if it would keep more than this percentage of its length */
    /* For a layer. It inherits each chunk for which the file of changes has only holes. */
    const PageSource* parent;
    const char* parent_name;
    int changes;
} PackedOptions;

/* Owns its descriptor, whose file is empty. */
PageSink* packed_sink(int fd, uint64_t size, const PackedOptions* options);

/* Owns the source of the stored bytes, which may be NULL. Returns NULL if it fails. */
PageSource* packed_source(PageSource* stored, Error* error);

/* The rest take only what packed_source has returned. */

typedef struct {
    uint64_t identity;   /* changes with any chunk, a parent's too */
    uint64_t end;        /* of what the format has stored */
    bool allows_trailer; /* whether other bytes may follow */
    char* parent_name;   /* NULL unless it is a layer */
    uint64_t parent_identity;
} PackedFacts;

const PackedFacts* packed_facts(const PageSource* source);

/* Gives a layer the parent that it reads through, and then owns. */
void packed_set_parent(PageSource* layer, PageSource* parent);

/* Reads all of the index now, instead of each part when it is needed. */
bool packed_load_index(const PageSource* source, Error* error);

bool packed_inherits(const PageSource* source, uint64_t offset);

/* Has the kernel read the stored form of a chunk, and what lies around it. */
void packed_read_ahead(const PageSource* source, uint64_t offset);

#endif
