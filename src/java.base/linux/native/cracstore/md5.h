/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_MD5_H
#define CRAC_MD5_H

#include <stddef.h>
#include <stdint.h>

#define MD5_BYTES 16

/* RFC 1321. It is only for the header Content-MD5, and libsodium lacks it. */
void md5(uint8_t digest[MD5_BYTES], const char* bytes, size_t length);

#endif
