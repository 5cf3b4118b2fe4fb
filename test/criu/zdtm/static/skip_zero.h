/* SPDX-License-Identifier: GPL-2.0-only */

#ifndef ZDTM_SKIP_ZERO_H
#define ZDTM_SKIP_ZERO_H

#include <stdbool.h>
#include <string.h>

#include "zdtmtst.h"

/*
 * A layout has a character for each run of pages: '0' for zeros, and any other
 * for pages full of that character. One run is more than a pipe holds by default.
 */
#define RUN_SIZE            (67 * PAGE_SIZE)
#define LAYOUT_SIZE(layout) (strlen(layout) * RUN_SIZE)

static inline char layout_byte(const char* layout, size_t offset) {
    char c = layout[offset / RUN_SIZE];

    return c == '0' ? 0 : c;
}

/* Writes the zeros too, so that their pages are present and get dumped. */
static inline void layout_fill(char* mem, const char* layout) {
    size_t off;

    for (off = 0; off < LAYOUT_SIZE(layout); off += RUN_SIZE)
        memset(mem + off, layout_byte(layout, off), RUN_SIZE);
}

static inline bool layout_check(const char* mem, const char* layout) {
    size_t off, size = LAYOUT_SIZE(layout);

    for (off = 0; off < size; off++) {
        if (mem[off] != layout_byte(layout, off)) {
            fail("Byte %#zx of layout %s is %#x", off, layout, mem[off]);
            return false;
        }
    }

    return true;
}

#endif /* ZDTM_SKIP_ZERO_H */
