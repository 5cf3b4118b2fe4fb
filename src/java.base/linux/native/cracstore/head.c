/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdlib.h>
#include <string.h>

#include "head_format.h"

uint64_t head_table_end(const char* bytes, size_t length) {
    HeadStart start = { 0 };
    memcpy(&start, bytes, length >= sizeof(start) ? sizeof(start) : 0);
    return memcmp(start.magic, HEAD_MAGIC, sizeof(start.magic)) == 0 && start.count <= HEAD_MAX_PIECES
         ? sizeof(start) + start.count * sizeof(Section) : 0;
}

bool head_parse(Head* head, const char* bytes, size_t length, uint64_t download_size) {
    *head = (Head) { .start = head_table_end(bytes, length) };
    bool ok = head->start > 0 && head->start <= length;
    if (ok) {
        HeadStart start;
        memcpy(&start, bytes, sizeof(start));
        head->count = start.count;
        head->pieces = memcpy(allocate(head->start - sizeof(start)), bytes + sizeof(start), head->start - sizeof(start));
        ok = checksum_bytes(head->pieces, head->start - sizeof(start)) == start.checksum;
    }
    for (const Section* piece = head->pieces; ok && piece < head->pieces + head->count; piece++) {
        ok = (piece->offset | piece->length) % DOWNLOAD_BLOCK == 0 && piece->offset <= download_size
          && piece->length <= download_size - piece->offset && (head->length += piece->length) <= download_size;
    }
    return ok || problem("the image is damaged: " HEAD_NAME " is not as it was written");
}
