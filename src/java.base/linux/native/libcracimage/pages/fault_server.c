/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <inttypes.h>
#include <linux/userfaultfd.h>
#include <stdlib.h>
#include <sys/param.h>

#include "pages/fault_server.h"
#include "util/allocation.h"
#include "util/error.h"
#include "util/file_io.h"

const Region* region_at_address(const Region* regions, size_t count, uint64_t address) {
    for (size_t i = 0; i < count; i++) {
        if (address - regions[i].base < regions[i].size) {
            return &regions[i];
        }
    }
    return NULL;
}

const Region* region_at_offset(const Region* regions, size_t count, uint64_t offset) {
    for (size_t i = 0; i < count; i++) {
        if (offset - regions[i].offset < regions[i].size) {
            return &regions[i];
        }
    }
    return NULL;
}

static void note_removal(FaultServer* server, uint64_t start, uint64_t end) {
    for (size_t i = 0; server->note_removal != NULL && i < server->region_count; i++) {
        const Region* region = &server->regions[i];
        uint64_t from = MAX(start, region->base);
        uint64_t to = MIN(end, region->base + region->size);
        if (from < to) {
            server->note_removal(server, (Section){ region->offset + (from - region->base), to - from });
        }
    }
}

static bool take_event(FaultServer* server, const struct uffd_msg* event, Error* error) {
    switch (event->event) {
        case UFFD_EVENT_PAGEFAULT:
            *APPEND(server->waiting, server->waiting_count) = event->arg.pagefault.address;
            server->fault_count++;
            return true;
        case UFFD_EVENT_REMOVE:
        case UFFD_EVENT_UNMAP:
            note_removal(server, event->arg.remove.start, event->arg.remove.end);
            return true;
        default:
            return fail(error, "its userfaultfd reports event %#x, which no memory of a machine has", event->event);
    }
}

bool fault_server_read(FaultServer* server, Error* error) {
    struct uffd_msg events[32];
    ssize_t length;
    do {
        length = read(server->faults, events, sizeof(events));
        if (length < 0 && errno != EAGAIN) {
            return fail_system(error, "cannot read its userfaultfd");
        }
        for (ssize_t i = 0; i < length / (ssize_t) sizeof(*events); i++) {
            if (!take_event(server, &events[i], error)) {
                return false;
            }
        }
    } while (length == sizeof(events));
    return true;
}

FillOutcome fault_server_resolve(FaultServer* server, Error* error) {
    for (; server->waiting_count > 0; server->waiting_count--) {
        uint64_t address = server->waiting[server->waiting_count - 1];
        const Region* region = region_at_address(server->regions, server->region_count, address);
        if (region == NULL) {
            fail(error, "it faults at %#" PRIx64 ", outside of the regions of its handshake", address);
            return FILL_FAILED;
        }
        FillOutcome outcome = server->fill(server, region, region->offset + (address - region->base), error);
        if (outcome != FILL_DONE) {
            return outcome;
        }
    }
    return FILL_DONE;
}

void fault_server_close(FaultServer* server) {
    free(server->waiting);
}
