/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "checkpoint/text_search.h"
#include "util/allocation.h"

/* The file is sampled: four bytes at every STRIDE. So each text is listed under that many of its pieces in a row. */
#define STRIDE      (TEXT_SEARCH_SHORTEST - sizeof(uint32_t) + 1)
#define BUCKET_BITS 14

typedef struct Gram {
    struct Gram* next;
    uint32_t sample;
    size_t place; /* of the sample in the text */
    const char* text;
    size_t length;
    bool* found;
} Gram;

static uint32_t sample_at(const char* bytes) {
    uint32_t sample;
    memcpy(&sample, bytes, sizeof(sample));
    return sample;
}

static size_t bucket_of(uint32_t sample) {
    return (sample * UINT32_C(2654435761)) >> (32 - BUCKET_BITS);
}

void text_search_add(TextSearch* search, const char* bytes, size_t length, bool* found) {
    if (search->buckets == NULL) {
        search->buckets = allocate(sizeof(Gram*) << BUCKET_BITS);
    }
    /* Paths and URLs differ more at their ends. */
    for (size_t place = length - TEXT_SEARCH_SHORTEST; place + sizeof(uint32_t) <= length; place++) {
        Gram** bucket = &search->buckets[bucket_of(sample_at(bytes + place))];
        Gram* gram = allocate(sizeof(*gram));
        *gram = (Gram){ *bucket, sample_at(bytes + place), place, bytes, length, found };
        *bucket = gram;
    }
}

static void search_between(const TextSearch* search, const char* bytes, size_t size, size_t start, size_t end) {
    for (size_t at = roundup(start, STRIDE); at < end && at + sizeof(uint32_t) <= size; at += STRIDE) {
        uint32_t sample = sample_at(bytes + at);
        for (const Gram* gram = search->buckets[bucket_of(sample)]; gram != NULL; gram = gram->next) {
            if (gram->sample == sample && !*gram->found && at >= gram->place
                && at - gram->place + gram->length <= size) {
                *gram->found = memcmp(bytes + at - gram->place, gram->text, gram->length) == 0;
            }
        }
    }
}

void text_search_run(const TextSearch* search, int fd) {
    off_t size = search->buckets != NULL ? lseek(fd, 0, SEEK_END) : 0;
    const char* bytes = size > 0 ? mmap(NULL, (size_t) size, PROT_READ, MAP_SHARED, fd, 0) : MAP_FAILED;
    if (bytes == MAP_FAILED) {
        return;
    }
    for (off_t start, end = 0; (start = lseek(fd, end, SEEK_DATA)) >= 0;) {
        end = lseek(fd, start, SEEK_HOLE);
        search_between(search, bytes, (size_t) size, (size_t) start, (size_t) end);
    }
    munmap((void*) bytes, (size_t) size);
}
