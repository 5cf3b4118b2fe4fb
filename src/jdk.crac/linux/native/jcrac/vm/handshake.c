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

#include "pages/fault_server.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/descriptor_passing.h"
#include "util/error.h"
#include "util/file_io.h"
#include "vm/handshake.h"

#define PATIENCE_SECONDS 10
/* Firecracker gives this size for ordinary pages, whichever the host's have. */
#define ORDINARY_PAGE 4096

static bool check_region(const Handshake* handshake, const Region* region, uint64_t memory_size, Error* error) {
    if (region->page_size != PAGE_BYTES && region->page_size != HUGE_PAGE_BYTES) {
        return fail(error, "has pages of %" PRIu64 " bytes, not of %" PRIu32 " KiB or 2 MiB", region->page_size,
                    PAGE_BYTES >> 10);
    }
    if (region->size == 0 || (region->base | region->size) % region->page_size != 0
        || region->offset % PAGE_BYTES != 0) {
        return fail(error, "is not made of whole pages");
    }
    if (region->offset + region->size > memory_size) {
        return fail(error,
                    "ends at %" PRIu64 ", and the memory has %" PRIu64 " bytes; is this another snapshot's file?",
                    region->offset + region->size, memory_size);
    }
    for (const Region* other = handshake->regions; other < region; other++) {
        if ((other->base < region->base + region->size && region->base < other->base + other->size)
            || (other->offset < region->offset + region->size && region->offset < other->offset + other->size)) {
            return fail(error, "overlaps another");
        }
    }
    return true;
}

static bool add_region(Handshake* handshake, json_t* element, uint64_t memory_size, Error* error) {
    json_int_t base, size, offset, page_size = 0, old_page_size = PAGE_BYTES;
    json_error_t syntax;
    /* In spite of its name, the last is in bytes too. */
    if (json_unpack_ex(element, &syntax, 0, "{s:I, s:I, s:I, s?I, s?I}", "base_host_virt_addr", &base, "size", &size,
                       "offset", &offset, "page_size", &page_size, "page_size_kib", &old_page_size)
        != 0) {
        return fail(error, "is malformed: %s", syntax.text);
    }
    if ((base | size | offset) < 0) {
        return fail(error, "has a negative number");
    }
    if (page_size == 0) {
        page_size = old_page_size;
    }
    if (page_size == ORDINARY_PAGE) {
        page_size = PAGE_BYTES;
    }
    Region* region = APPEND(handshake->regions, handshake->count);
    *region = (Region){ (uint64_t) base, (uint64_t) size, (uint64_t) offset, (uint64_t) page_size };
    return check_region(handshake, region, memory_size, error);
}

static void json_t_cleanup(json_t** value) {
    json_decref(*value);
}

bool handshake_parse(Handshake* handshake, const char* text, size_t length, uint64_t memory_size, bool* is_unfinished,
                     Error* error) {
    json_error_t syntax;
    SCOPED(json_t)* list = json_loadb(text, length, 0, &syntax);
    /* A number or a word that is cut short is a syntax error at the end. */
    *is_unfinished = list == NULL && (size_t) syntax.position == length && memchr(text, ']', length) == NULL;
    if (list == NULL) {
        return fail(error, "its handshake is no JSON: %s", syntax.text);
    }
    if (json_array_size(list) == 0) {
        return fail(error, "its handshake is no list of regions");
    }
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (!add_region(handshake, json_array_get(list, i), memory_size, error)) {
            return error_wrap(error, "region %zu of its handshake %s", i + 1, error_text(error));
        }
    }
    return true;
}

static bool is_userfaultfd(int fd) {
    char path[32], target[32] = "";
    snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
    /* A jail may lack /proc. */
    return fd >= 0
           && (readlink(path, target, sizeof(target) - 1) < 0 || strcmp(target, "anon_inode:[userfaultfd]") == 0);
}

bool handshake_receive(Handshake* handshake, int connection, uint64_t memory_size, Error* error) {
    *handshake = (Handshake){ .faults = -1 };
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){ .tv_sec = PATIENCE_SECONDS },
               sizeof(struct timeval));
    char text[HANDSHAKE_MAX_BYTES];
    bool is_unfinished = true;
    for (size_t length = 0; is_unfinished;) {
        int fd;
        ssize_t count = receive_with_descriptor(connection, text + length, sizeof(text) - length, &fd);
        if (fd >= 0) {
            close(handshake->faults);
            handshake->faults = fd;
        }
        if (count <= 0) {
            handshake->is_empty = count == 0 && length == 0;
            if (count == 0) {
                return fail(error, "its handshake ends too soon");
            }
            return fail(error, "it has sent no whole handshake in %d seconds", PATIENCE_SECONDS);
        }
        length += (size_t) count;
        if (handshake_parse(handshake, text, length, memory_size, &is_unfinished, error)) {
            if (!is_userfaultfd(handshake->faults) || fcntl(handshake->faults, F_SETFL, O_NONBLOCK) != 0) {
                return fail(error, "its handshake has no userfaultfd");
            }
            return true;
        }
        if (length == sizeof(text)) {
            return fail(error, "its handshake is longer than %d KiB", HANDSHAKE_MAX_BYTES >> 10);
        }
    }
    return false;
}

void handshake_close(Handshake* handshake) {
    close(handshake->faults);
    free(handshake->regions);
}

bool handshake_send(const Handshake* handshake, int connection, Error* error) {
    const Region* region = handshake->regions;
    OWNED char* text = format_text("[{\"base_host_virt_addr\":%" PRIu64 ",\"size\":%" PRIu64 ",\"offset\":%" PRIu64
                                   ",\"page_size\":%" PRIu64 ",\"page_size_kib\":%" PRIu64 "}]",
                                   region->base, region->size, region->offset, region->page_size, region->page_size);
    if (!send_with_descriptor(connection, text, strlen(text), handshake->faults)) {
        return fail_system(error, "cannot send the handshake");
    }
    return true;
}
