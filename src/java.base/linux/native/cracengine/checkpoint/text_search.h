/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_TEXT_SEARCH_H
#define CRAC_TEXT_SEARCH_H

#include <stdbool.h>
#include <stddef.h>

/* Looks for many texts in one pass over a file. Starts out zeroed. */

/* A shorter text would be found by chance. */
#define TEXT_SEARCH_SHORTEST 6

typedef struct {
    struct Gram** buckets;
} TextSearch;

/* The flag is set if the bytes are found. Both must stay in place. */
void text_search_add(TextSearch* search, const char* bytes, size_t length, bool* found);

void text_search_run(const TextSearch* search, int fd);

#endif
