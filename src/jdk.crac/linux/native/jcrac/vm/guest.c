/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <inttypes.h>
#include <linux/userfaultfd.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "pages/fault_server.h"
#include "pages/packed_file.h"
#include "pages/page_stream.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/file_io.h"
#include "vm/guest.h"
#include "vm/handshake.h"
#include "vm/recording.h"

/* A fault waits for no more pages of the recording than these. */
#define AHEAD_STEP 16
/* The chunks of so much memory lie close together in the file. */
#define NEIGHBOURHOOD (128 << 10)
/* For a monitor in another pid namespace, whose end no descriptor tells. */
#define PROBE_INTERVAL_MS 1000
#define UNUSED_ADDRESS    (1 << 20)

#ifndef UFFDIO_POISON
struct uffdio_poison {
    struct uffdio_range range;
    uint64_t mode;
    int64_t updated;
};
#define UFFDIO_POISON _IOWR(UFFDIO, 0x08, struct uffdio_poison)
#endif

static uint8_t* make_bits(uint64_t size, uint64_t unit) {
    return allocate(howmany(howmany(size, unit), NBBY));
}

void guest_close(Guest* guest) {
    free(guest->removed);
    free(guest->filled);
    free(guest->buffer);
    fault_server_close(&guest->server);
}

static size_t count_removed(const Guest* guest, Section section) {
    size_t count = 0;
    for (uint64_t page = section.offset / PAGE_BYTES; page < (section.offset + section.length) / PAGE_BYTES; page++) {
        count += isset(guest->removed, page) != 0;
    }
    return count * PAGE_BYTES;
}

/* Without bytes it puts zeros. It passes over the pages that are there, and wakes whoever waits for them. */
static FillOutcome put(Guest* guest, const Region* region, Section section, const char* bytes, Error* error) {
    int faults = guest->handshake->faults;
    for (uint64_t done = 0; done < section.length;) {
        struct uffdio_range rest = { region->base + (section.offset - region->offset) + done, section.length - done };
        struct uffdio_copy copy = { .dst = rest.start, .src = (uintptr_t) bytes + done, .len = rest.len };
        struct uffdio_zeropage zeros = { .range = rest };
        int status = bytes != NULL ? ioctl(faults, UFFDIO_COPY, &copy) : ioctl(faults, UFFDIO_ZEROPAGE, &zeros);
        int64_t count = bytes != NULL ? copy.copy : zeros.zeropage;
        if (count > 0) {
            done += (uint64_t) count;
        } else if (status != 0 && errno == EAGAIN) {
            return FILL_LATER;
        } else if (errno == EEXIST || errno == ENOENT || errno == ESRCH) {
            /* With the last two, the machine is ending. */
            ioctl(faults, UFFDIO_WAKE, &(struct uffdio_range){ rest.start, region->page_size });
            done += region->page_size;
        } else {
            fail_system(error, "cannot give it a page of %" PRIu64 " KiB", region->page_size >> 10);
            return FILL_FAILED;
        }
    }
    for (uint64_t done = 0; done < section.length; done += PAGE_BYTES) {
        setbit(guest->filled, (section.offset + done) / PAGE_BYTES);
    }
    return FILL_DONE;
}

/* The page with an offset in it, and the rest of its chunk if that is larger, which costs little more. */
static Section section_around(const Guest* guest, const Region* region, uint64_t offset) {
    Section page = { offset - (offset - region->offset) % region->page_size, region->page_size };
    uint64_t unit = guest->source->unit;
    if (unit <= page.length || guest->recording != NULL) {
        return page;
    }
    uint64_t start = MAX(offset - offset % unit, region->offset);
    uint64_t end = MIN(offset - offset % unit + unit, region->offset + region->size);
    Section chunk = { start, end - start };
    return count_removed(guest, chunk) == 0 ? chunk : page;
}

/* A page of 16 or 64 KiB can have several chunks. */
static bool has_only_zeros(const PageSource* source, Section section) {
    for (uint64_t done = 0; done < section.length; done += source->unit) {
        if (source->piece_at(source, section.offset + done).stored != 0) {
            return false;
        }
    }
    return true;
}

static FillOutcome fill(Guest* guest, const Region* region, uint64_t offset, Error* error) {
    const PageSource* source = guest->source;
    Section wanted = section_around(guest, region, offset);
    size_t removed = count_removed(guest, wanted);
    /* Huge pages cannot share the kernel's page of zeros. */
    if (region->page_size == PAGE_BYTES && (removed > 0 || has_only_zeros(source, wanted))) {
        return put(guest, region, wanted, NULL, error);
    }
    uint64_t start = wanted.offset - wanted.offset % source->unit;
    uint64_t end = MIN(roundup(wanted.offset + wanted.length, source->unit), source->size);
    char* bytes = guest->buffer + (wanted.offset - start);
    if (removed < wanted.length && !pages_read(source, (Section){ start, end - start }, guest->buffer, error)) {
        return FILL_FAILED;
    }
    for (uint64_t done = 0; removed > 0 && done < wanted.length; done += PAGE_BYTES) {
        if (isset(guest->removed, (wanted.offset + done) / PAGE_BYTES)) {
            memset(bytes + done, 0, PAGE_BYTES);
        }
    }
    return put(guest, region, wanted, bytes, error);
}

static FillOutcome answer_fault(FaultServer* server, const Region* region, uint64_t offset, Error* error) {
    Guest* guest = (Guest*) server;
    uint64_t page = offset / PAGE_BYTES;
    bool is_first = !isset(guest->filled, page) && !isset(guest->removed, page);
    FillOutcome outcome = fill(guest, region, offset, error);
    Recording* recording = guest->recording;
    if (outcome == FILL_DONE && is_first && recording != NULL && recording->count < RECORDING_MAX_PAGES
        && page <= UINT32_MAX) {
        *APPEND(recording->pages, recording->count) = (uint32_t) page;
    }
    return outcome;
}

static void note_removal(FaultServer* server, Section section) {
    Guest* guest = (Guest*) server;
    for (uint64_t done = 0; done < section.length; done += PAGE_BYTES) {
        setbit(guest->removed, (section.offset + done) / PAGE_BYTES);
    }
}

void guest_open(Guest* guest) {
    guest->server = (FaultServer){
        .faults = guest->handshake->faults,
        .regions = guest->handshake->regions,
        .region_count = guest->handshake->count,
        .fill = answer_fault,
        .note_removal = note_removal,
    };
    guest->removed = make_bits(guest->source->size, PAGE_BYTES);
    guest->filled = make_bits(guest->source->size, PAGE_BYTES);
    guest->buffer = allocate(HUGE_PAGE_BYTES + 2 * PACKED_MAX_CHUNK);
}

static FillOutcome load_ahead(Guest* guest, Error* error) {
    for (int loaded = 0; loaded < AHEAD_STEP && guest->loaded_ahead < guest->ahead->count; guest->loaded_ahead++) {
        uint64_t page = guest->ahead->pages[guest->loaded_ahead];
        const Region* region = region_at_offset(guest->server.regions, guest->server.region_count, page * PAGE_BYTES);
        if (region != NULL && !isset(guest->filled, page) && !isset(guest->removed, page)) {
            FillOutcome outcome = fill(guest, region, page * PAGE_BYTES, error);
            if (outcome != FILL_DONE) {
                return outcome;
            }
            loaded += (int) (region->page_size / PAGE_BYTES);
        }
    }
    return FILL_DONE;
}

/* The kernel looks for the process before it finds that this range is none of its regions. */
bool guest_has_ended(const Handshake* handshake) {
    struct uffdio_zeropage nowhere = { .range = { UNUSED_ADDRESS, PAGE_BYTES } };
    return region_at_address(handshake->regions, handshake->count, UNUSED_ADDRESS) == NULL
           && ioctl(handshake->faults, UFFDIO_ZEROPAGE, &nowhere) != 0 && errno == ESRCH;
}

/* The events are those of the userfaultfd, of the monitor and of stop. Returns false if the service is over. */
static bool await_events(const Handshake* handshake, struct pollfd* events, int millis) {
    bool must_probe = events[1].fd < 0 && (millis < 0 || millis > PROBE_INTERVAL_MS);
    bool is_quiet = poll(events, 3, must_probe ? PROBE_INTERVAL_MS : millis) == 0;
    return events[1].revents == 0 && events[2].revents == 0 && !(must_probe && is_quiet && guest_has_ended(handshake));
}

/* How long it may wait for an event. */
static int patience_millis(const Guest* guest, FillOutcome last, int left) {
    if (last == FILL_LATER) {
        return 1;
    }
    return guest->loaded_ahead < guest->ahead->count ? 0 : left;
}

bool guest_serve(Guest* guest, int monitor, int stop, int64_t until_millis, Error* error) {
    FillOutcome outcome = FILL_DONE;
    while (outcome != FILL_FAILED) {
        struct pollfd events[] = { { guest->handshake->faults, POLLIN, 0 },
                                   { monitor, POLLIN, 0 },
                                   { stop, POLLIN, 0 } };
        int left = until_millis < 0 ? -1 : (int) MAX(until_millis - now_millis(), 0);
        if (!await_events(guest->handshake, events, patience_millis(guest, outcome, left))) {
            return true;
        }
        if (left == 0 && outcome != FILL_LATER) {
            return true;
        }
        if (events[0].revents != 0 && !fault_server_read(&guest->server, error)) {
            return false;
        }
        outcome = fault_server_resolve(&guest->server, error);
        if (outcome == FILL_DONE) {
            outcome = load_ahead(guest, error);
        }
    }
    return false;
}

void guest_poison(const Handshake* handshake, int monitor, int stop) {
    struct pollfd events[] = { { handshake->faults, POLLIN, 0 }, { monitor, POLLIN, 0 }, { stop, POLLIN, 0 } };
    for (const Region* region = handshake->regions; region < handshake->regions + handshake->count; region++) {
        ioctl(handshake->faults, UFFDIO_WAKE, &(struct uffdio_range){ region->base, region->size });
    }
    for (struct uffd_msg event; await_events(handshake, events, -1) && events[0].revents <= POLLIN;) {
        if (read(handshake->faults, &event, sizeof(event)) == sizeof(event) && event.event == UFFD_EVENT_PAGEFAULT) {
            const Region* region = region_at_address(handshake->regions, handshake->count, event.arg.pagefault.address);
            uint64_t size = region != NULL ? region->page_size : PAGE_BYTES;
            ioctl(handshake->faults, UFFDIO_POISON,
                  &(struct uffdio_poison){ .range = { event.arg.pagefault.address / size * size, size } });
        }
    }
}

void guest_read_ahead(const PageSource* source, const Recording* recording) {
    OWNED uint8_t* seen = make_bits(source->size, NEIGHBOURHOOD);
    for (size_t i = 0; i < recording->count; i++) {
        uint64_t offset = recording->pages[i] * (uint64_t) PAGE_BYTES;
        if (!isset(seen, offset / NEIGHBOURHOOD)) {
            setbit(seen, offset / NEIGHBOURHOOD);
            packed_read_ahead(source, offset);
        }
    }
}
