/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <string.h>
#include <sys/param.h>

#include "pages/page_stream.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/parallel.h"
#include "util/progress.h"

void PageSource_cleanup(PageSource** source) {
    if (*source != NULL) {
        (*source)->close(*source);
    }
}

Piece pages_all_raw(const PageSource* source, uint64_t offset) {
    return (Piece){ 0, source->size, source->size };
}

bool pages_read(const PageSource* source, Section section, char* out, Error* error) {
    for (uint64_t done = 0; done < section.length; done += PAGES_BATCH) {
        if (!source->read(source, (Section){ section.offset + done, MIN(PAGES_BATCH, section.length - done) },
                          out + done, error)) {
            return false;
        }
    }
    return true;
}

typedef struct {
    const PageSource* source;
    PageSink* sink;
} Copying;

static bool copy_batch(size_t number, void* context, Error* error) {
    const Copying* copying = context;
    uint64_t start = number * (uint64_t) PAGES_BATCH;
    Section batch = { start, MIN(PAGES_BATCH, copying->source->size - start) };
    char bytes[PAGES_BATCH];
    bool read = copying->source->read(copying->source, batch, bytes, error);
    if (!read) {
        /* A later batch may be waiting for this one. */
        memset(bytes, 0, batch.length);
    }
    bool written = true;
    if (copying->sink != NULL) {
        written = copying->sink->write(copying->sink, batch, bytes, error);
    }
    progress_advance(batch.length);
    return read && written;
}

static bool copy_batches(const PageSource* source, PageSink* sink, Error* error) {
    return parallel_run(howmany(source->size, PAGES_BATCH), copy_batch, &(Copying){ source, sink }, error);
}

bool pages_copy(const PageSource* source, PageSink* sink, Error* error) {
    bool complete = copy_batches(source, sink, error);
    return sink->finish(sink, complete, error);
}

bool pages_check(const PageSource* source, Error* error) {
    return copy_batches(source, NULL, error);
}
