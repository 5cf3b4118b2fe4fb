/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_CHECKSUM_H
#define CRAC_CHECKSUM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* XXH3, 64 bits. It finds damage; it is no defence against forgery. */
uint64_t checksum_bytes(const void* bytes, size_t length);

/* The checksum of a part of a file. Sets errno when it fails. */
bool checksum_file(int fd, uint64_t offset, uint64_t length, uint64_t* sum);

/* The size and the checksum of a whole file. Sets errno when it fails. */
bool checksum_path(const char* path, uint64_t* size, uint64_t* sum);

#endif
