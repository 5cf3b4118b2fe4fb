/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PAGE_NAMES_H
#define CRAC_PAGE_NAMES_H

#include <stdbool.h>
#include <stdint.h>

/* The names of the parts of an image that hold memory. Each string that these return is new. */

/* CRIU's name for its file with that number. */
char* pages_name(uint32_t id);

/* Whether a part holds pages of memory, packed or not. */
bool holds_memory(const char* part);

/* Whether a path is that of plain pages, in an image or unpacked from one. */
bool is_path_of_pages(const char* path);

char* packed_name(const char* name);

bool is_packed_name(const char* part);

/* The name that a part has when it is not packed. */
char* unpacked_name(const char* part);

/* The name of a packed part's entry in a cache. To the next dump it looks like plain pages. */
char* cached_name(uint64_t checksum, uint64_t size);

/* The name of the entry for a whole image from a store, by the checksum of its manifest. */
char* downloaded_name(uint64_t checksum, uint64_t size);

/* Whether it is either. */
bool is_cached_name(const char* name);

#endif
