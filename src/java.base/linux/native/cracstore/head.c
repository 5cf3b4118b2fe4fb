/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdlib.h>
#include <string.h>

#include "head.h"
#include "head_format.h"
#include "image/download.h"
#include "pages/checksum.h"
#include "util/allocation.h"
#include "util/file_io.h"

uint64_t head_table_end(const char* bytes, size_t length) {
    HeadStart start;
    if (length < sizeof(start)) {
        return 0;
    }
    memcpy(&start, bytes, sizeof(start));
    if (memcmp(start.magic, HEAD_MAGIC, sizeof(start.magic)) != 0 || start.count > HEAD_MAX_PIECES) {
        return 0;
    }
    return sizeof(start) + start.count * sizeof(Section);
}

static bool is_in_download(Section piece, uint64_t size) {
    if (piece.offset % DOWNLOAD_BLOCK != 0 || piece.length % DOWNLOAD_BLOCK != 0) {
        return false;
    }
    return piece.offset <= size && piece.length <= size - piece.offset;
}

bool head_parse(Head* head, const char* bytes, size_t length, uint64_t download_size) {
    *head = (Head){ .start = head_table_end(bytes, length) };
    if (head->start == 0 || head->start > length) {
        return false;
    }
    HeadStart start;
    memcpy(&start, bytes, sizeof(start));
    size_t table_size = head->start - sizeof(start);
    head->count = start.count;
    head->pieces = memcpy(allocate(table_size), bytes + sizeof(start), table_size);
    for (const Section* piece = head->pieces; piece < head->pieces + head->count; piece++) {
        if (!is_in_download(*piece, download_size)) {
            return false;
        }
        head->length += piece->length;
    }
    return head->length <= download_size && checksum_bytes(head->pieces, table_size) == start.checksum;
}
