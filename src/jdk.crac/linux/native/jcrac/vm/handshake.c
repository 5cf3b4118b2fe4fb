/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "handshake.h"

#define PATIENCE_SECONDS 10
/* Firecracker gives this size for ordinary pages, whichever the host's have. */
#define ORDINARY_PAGE 4096

static bool check_region(const Handshake* handshake, const Region* region, uint64_t memory_size) {
    if (region->page_size != PAGE_BYTES && region->page_size != HUGE_PAGE_BYTES) {
        return problem("has pages of %" PRIu64 " bytes, not of %" PRIu32 " KiB or 2 MiB", region->page_size,
                       PAGE_BYTES >> 10);
    } else if (region->size == 0 || (region->base | region->size) % region->page_size != 0 || region->offset % PAGE_BYTES != 0) {
        return problem("is not made of whole pages");
    } else if (region->offset + region->size > memory_size) {
        return problem("ends at %" PRIu64 ", and the memory has %" PRIu64 " bytes; is this another snapshot's file?",
                       region->offset + region->size, memory_size);
    }
    for (const Region* other = handshake->regions; other < region; other++) {
        if ((other->base < region->base + region->size && region->base < other->base + other->size)
                || (other->offset < region->offset + region->size && region->offset < other->offset + other->size)) {
            return problem("overlaps another");
        }
    }
    return true;
}

static bool add_region(Handshake* handshake, json_t* element, uint64_t memory_size) {
    json_int_t base, size, offset, page_size = 0, old_page_size = PAGE_BYTES;
    json_error_t error;
    /* In spite of its name, the last is in bytes too. */
    if (json_unpack_ex(element, &error, 0, "{s:I, s:I, s:I, s?I, s?I}", "base_host_virt_addr", &base, "size", &size,
                       "offset", &offset, "page_size", &page_size, "page_size_kib", &old_page_size) != 0) {
        return problem("is malformed: %s", error.text);
    } else if ((base | size | offset) < 0) {
        return problem("has a negative number");
    }
    if (page_size == 0) {
        page_size = old_page_size;
    }
    if (page_size == ORDINARY_PAGE) {
        page_size = PAGE_BYTES;
    }
    Region* region = APPEND(handshake->regions, handshake->count);
    *region = (Region) { (uint64_t) base, (uint64_t) size, (uint64_t) offset, (uint64_t) page_size };
    return check_region(handshake, region, memory_size);
}

bool handshake_parse(Handshake* handshake, const char* text, size_t length, uint64_t memory_size, bool* is_unfinished) {
    json_error_t error;
    json_t* list = json_loadb(text, length, 0, &error);
    /* A number or a word that is cut short is a syntax error at the end. */
    *is_unfinished = list == NULL && (size_t) error.position == length && memchr(text, ']', length) == NULL;
    bool ok = list == NULL ? problem("its handshake is no JSON: %s", error.text)
            : json_array_size(list) > 0 || problem("its handshake is no list of regions");
    for (size_t i = 0; ok && i < json_array_size(list); i++) {
        ok = add_region(handshake, json_array_get(list, i), memory_size) || problem("region %zu of its handshake %s", i + 1, problem_text());
    }
    json_decref(list);
    return ok;
}

static bool is_userfaultfd(int fd) {
    char path[32], target[32] = "";
    snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
    /* A jail may lack /proc. */
    return fd >= 0 && (readlink(path, target, sizeof(target) - 1) < 0 || strcmp(target, "anon_inode:[userfaultfd]") == 0);
}

bool handshake_receive(Handshake* handshake, int connection, uint64_t memory_size) {
    *handshake = (Handshake) { .faults = -1 };
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval) { .tv_sec = PATIENCE_SECONDS }, sizeof(struct timeval));
    char text[HANDSHAKE_MAX_BYTES];
    bool is_unfinished = true;
    for (size_t length = 0; is_unfinished; ) {
        int fd;
        ssize_t count = receive_with_descriptor(connection, text + length, sizeof(text) - length, &fd);
        if (fd >= 0) {
            close(handshake->faults);
            handshake->faults = fd;
        }
        if (count <= 0) {
            handshake->is_empty = count == 0 && length == 0;
            return count == 0 ? problem("its handshake ends too soon") : problem("it has sent no whole handshake in %d seconds", PATIENCE_SECONDS);
        } else if (handshake_parse(handshake, text, length += (size_t) count, memory_size, &is_unfinished)) {
            return (is_userfaultfd(handshake->faults) && fcntl(handshake->faults, F_SETFL, O_NONBLOCK) == 0)
                || problem("its handshake has no userfaultfd");
        } else if (length == sizeof(text)) {
            return problem("its handshake is longer than %d KiB", HANDSHAKE_MAX_BYTES >> 10);
        }
    }
    return false;
}

void handshake_close(Handshake* handshake) {
    close(handshake->faults);
    free(handshake->regions);
}

bool handshake_send(const Handshake* handshake, int connection) {
    const Region* region = handshake->regions;
    char* text = format_text("[{\"base_host_virt_addr\":%" PRIu64 ",\"size\":%" PRIu64 ",\"offset\":%" PRIu64 ",\"page_size\":%" PRIu64
                             ",\"page_size_kib\":%" PRIu64 "}]", region->base, region->size, region->offset, region->page_size, region->page_size);
    return send_with_descriptor(connection, text, strlen(text), handshake->faults) || system_problem("cannot send the handshake");
}
