/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <endian.h>
#include <string.h>

#include "md5.h"

#define BLOCK_BYTES 64

/* The whole part of 2^32 * |sin(step + 1)|. */
static const uint32_t SINES[64] = {
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391,
};

static const int ROTATIONS[4][4] = { { 7, 12, 17, 22 }, { 5, 9, 14, 20 }, { 4, 11, 16, 23 }, { 6, 10, 15, 21 } };

/* What a step's round makes of three words of the state and one of the block. */
static uint32_t mix(int step, uint32_t b, uint32_t c, uint32_t d, const uint32_t* words) {
    switch (step / 16) {
        case 0:
            return ((b & c) | (~b & d)) + le32toh(words[step]);
        case 1:
            return ((b & d) | (c & ~d)) + le32toh(words[(5 * step + 1) % 16]);
        case 2:
            return (b ^ c ^ d) + le32toh(words[(3 * step + 5) % 16]);
        default:
            return (c ^ (b | ~d)) + le32toh(words[7 * step % 16]);
    }
}

static void add_block(uint32_t state[4], const char* block) {
    uint32_t words[16];
    memcpy(words, block, sizeof(words));
    uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
#pragma GCC unroll 64
    for (int step = 0; step < 64; step++) {
        uint32_t sum = a + mix(step, b, c, d, words) + SINES[step];
        int rotation = ROTATIONS[step / 16][step % 4];
        a = d;
        d = c;
        c = b;
        b += sum << rotation | sum >> (32 - rotation);
    }
    state[0] += a;
    state[1] += b;
    state[2] += c;
    state[3] += d;
}

void md5(uint8_t digest[MD5_BYTES], const char* bytes, size_t length) {
    uint32_t state[4] = { 0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476 };
    size_t rest = length % BLOCK_BYTES;
    for (size_t done = 0; done < length - rest; done += BLOCK_BYTES) {
        add_block(state, bytes + done);
    }
    char last[BLOCK_BYTES] = "";
    uint64_t bits = htole64((uint64_t) length * 8);
    memcpy(last, bytes + length - rest, rest);
    last[rest] = (char) 0x80;
    if (rest >= BLOCK_BYTES - sizeof(bits)) {
        add_block(state, last);
        memset(last, 0, sizeof(last));
    }
    memcpy(last + BLOCK_BYTES - sizeof(bits), &bits, sizeof(bits));
    add_block(state, last);
    for (int i = 0; i < 4; i++) {
        state[i] = htole32(state[i]);
    }
    memcpy(digest, state, MD5_BYTES);
}
