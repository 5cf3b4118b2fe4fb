/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_OVERLAY_H
#define CRAC_OVERLAY_H

#include <stddef.h>
#include <stdint.h>

#include "pages/page_stream.h"
#include "util/file_io.h"

/* Sections of a source whose bytes are kept in another one. */
typedef struct {
    Section* sections; /* by offset */
    size_t count;
    uint64_t start; /* where their bytes follow each other in the other */
} Overlay;

/* Reads as the base, and in those sections as the top, or as zeros if that is NULL. It takes all three. */
PageSource* overlaid_source(PageSource* base, PageSource* top, Overlay overlay);

#endif
