/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_FILE_IO_H
#define CRAC_FILE_IO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <unistd.h>

#define PAGE_BYTES      ((uint32_t) getpagesize())
#define HUGE_PAGE_BYTES ((uint64_t) 2 << 20) /* with 32 bits, roundup would cut an address short */

/* A part of a file, in bytes. */
typedef struct {
    uint64_t offset, length;
} Section;

/* These move all of the bytes, or set errno. */
bool read_at(int fd, void* bytes, size_t length, uint64_t offset);
bool write_at(int fd, const void* bytes, size_t length, uint64_t offset);

/* Like write_at, but passes over the pages that are all zeros. */
bool write_sparse_at(int fd, const char* bytes, size_t length, uint64_t offset);

/* Copies bytes from one file to another, and leaves holes for pages of zeros. Sets errno when it fails. */
bool copy_sparse(int from, Section section, int to, uint64_t offset);

/* Whether any of a section is not a hole. */
bool has_data(int fd, Section section);

/* Whether both paths lead to one file. */
bool is_same_file(const char* first, const char* second);

/* Closes the descriptors from the first up to the end, which stays open. */
void close_between(int first, int end);

/* Closes that descriptor and all higher ones. */
void close_from(int lowest);

/* Moves a descriptor to a number that is no lower, where it does not survive exec. Passes on -1. */
int raise_descriptor(int fd, int lowest);

/* To the hard limit. */
void raise_descriptor_limit(void);

/* Drops a file from the page cache, as far as nothing maps it. */
void evict(int fd);

bool is_zero(const char* bytes, size_t length);

#endif
