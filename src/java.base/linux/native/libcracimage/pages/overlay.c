/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "pages/overlay.h"
#include "util/allocation.h"

typedef struct {
    PageSource source;
    PageSource *base, *top;
    Overlay overlay;
    uint64_t* places; /* of the sections in the top, and then of their end */
} Overlaid;

static uint64_t end_of(Section section) {
    return section.offset + section.length;
}

/* The first section that ends after the offset. */
static size_t find(const Overlay* overlay, uint64_t offset) {
    size_t low = 0, high = overlay->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (end_of(overlay->sections[middle]) <= offset) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* Where the top has the first byte that it holds from the offset on. */
static uint64_t place_of(const Overlaid* both, uint64_t offset) {
    size_t i = find(&both->overlay, offset);
    bool is_inside = i < both->overlay.count && both->overlay.sections[i].offset < offset;
    return both->places[i] + (is_inside ? offset - both->overlay.sections[i].offset : 0);
}

static bool read_overlaid(const PageSource* source, Section wanted, char* out, Error* error) {
    const Overlaid* both = (const Overlaid*) source;
    const PageSource* top = both->top;
    if (!both->base->read(both->base, wanted, out, error)) {
        return false;
    }
    const uint64_t first = place_of(both, wanted.offset), last = place_of(both, end_of(wanted));
    char bytes[2 * PAGES_BATCH];
    const char* next = NULL;
    if (top != NULL && first < last) {
        const uint64_t start = first - first % top->unit;
        if (!pages_read(top, (Section){ start, MIN(roundup(last, top->unit), top->size) - start }, bytes, error)) {
            return false;
        }
        next = bytes + (first - start);
    }
    const Section* const limit = both->overlay.sections + both->overlay.count;
    for (const Section* each = both->overlay.sections + find(&both->overlay, wanted.offset);
         each < limit && each->offset < end_of(wanted); each++) {
        const uint64_t start = MAX(each->offset, wanted.offset), length = MIN(end_of(*each), end_of(wanted)) - start;
        if (next == NULL) {
            memset(out + (start - wanted.offset), 0, length);
        } else {
            memcpy(out + (start - wanted.offset), next, length);
            next += length;
        }
    }
    return true;
}

/* From the offset on, of a piece whose stored bytes stand for that much. */
static Piece part_of(Piece piece, uint64_t content, uint64_t offset, uint64_t length) {
    return (Piece){ offset, length, MIN(howmany(piece.stored * length, content), length) };
}

static Piece piece_of_either(const PageSource* source, uint64_t offset) {
    const Overlaid* both = (const Overlaid*) source;
    const size_t i = find(&both->overlay, offset);
    const Section next = i < both->overlay.count ? both->overlay.sections[i] : (Section){ source->size, 0 };
    if (offset < next.offset) {
        const Piece piece = both->base->piece_at(both->base, offset);
        const uint64_t end = piece.offset + piece.length, covered = place_of(both, end) - place_of(both, piece.offset);
        return part_of(piece, piece.length - covered, offset, MIN(end, next.offset) - offset);
    }
    if (both->top == NULL) {
        return (Piece){ next.offset, next.length, 0 };
    }
    const uint64_t place = place_of(both, offset);
    const Piece piece = both->top->piece_at(both->top, place);
    return part_of(piece, piece.length, offset, MIN(piece.offset + piece.length - place, end_of(next) - offset));
}

static void close_overlaid(PageSource* source) {
    Overlaid* both = (Overlaid*) source;
    PageSource_cleanup(&both->base);
    PageSource_cleanup(&both->top);
    free(both->overlay.sections);
    free(both->places);
    free(both);
}

PageSource* overlaid_source(PageSource* base, PageSource* top, Overlay overlay) {
    Overlaid* both = allocate(sizeof(*both));
    *both = (Overlaid){ *base, base, top, overlay, allocate((overlay.count + 1) * sizeof(uint64_t)) };
    both->source.read = read_overlaid;
    both->source.piece_at = piece_of_either;
    both->source.close = close_overlaid;
    both->places[0] = overlay.start;
    for (size_t i = 0; i < overlay.count; i++) {
        both->places[i + 1] = both->places[i] + overlay.sections[i].length;
    }
    return &both->source;
}
