/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <string.h>
#include <sys/param.h>

#include "page_stream.h"
#include "parallel.h"
#include "progress.h"

Piece pages_all_raw(const PageSource* source, uint64_t offset) {
    return (Piece) { 0, source->size, source->size };
}

bool pages_read(const PageSource* source, Section section, char* out) {
    for (uint64_t done = 0; done < section.length; done += PAGES_BATCH) {
        if (!source->read(source, (Section) { section.offset + done, MIN(PAGES_BATCH, section.length - done) }, out + done)) {
            return false;
        }
    }
    return true;
}

typedef struct {
    const PageSource* source;
    PageSink* sink;
} Copying;

static bool copy_batch(size_t number, void* context) {
    const Copying* copying = context;
    uint64_t start = number * (uint64_t) PAGES_BATCH;
    Section batch = { start, MIN(PAGES_BATCH, copying->source->size - start) };
    char bytes[PAGES_BATCH];
    bool read = copying->source->read(copying->source, batch, bytes);
    if (!read) {
        /* A later batch may be waiting for this one. */
        memset(bytes, 0, batch.length);
    }
    bool written = copying->sink == NULL || copying->sink->write(copying->sink, batch, bytes);
    progress_advance(batch.length);
    return read && written;
}

static bool copy_batches(const PageSource* source, PageSink* sink) {
    return parallel_run(howmany(source->size, PAGES_BATCH), copy_batch, &(Copying) { source, sink });
}

bool pages_copy(const PageSource* source, PageSink* sink) {
    return sink->finish(sink, copy_batches(source, sink));
}

bool pages_check(const PageSource* source) {
    return copy_batches(source, NULL);
}
