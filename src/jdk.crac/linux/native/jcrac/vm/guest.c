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

#include "clock.h"
#include "guest.h"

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

/* The kernel takes no page while it waits for an event of the balloon to be read. */
typedef enum { FILLED, LATER, FAILED } Outcome;

static uint8_t* make_bits(uint64_t size, uint64_t unit) {
    return allocate(howmany(howmany(size, unit), NBBY));
}

void guest_open(Guest* guest) {
    guest->removed = make_bits(guest->source->size, PAGE_BYTES);
    guest->filled = make_bits(guest->source->size, PAGE_BYTES);
    guest->buffer = allocate(HUGE_PAGE_BYTES + 2 * PACKED_MAX_CHUNK);
}

void guest_close(Guest* guest) {
    free(guest->removed);
    free(guest->filled);
    free(guest->buffer);
    free(guest->waiting);
}

static const Region* region_at(const Handshake* handshake, uint64_t place, bool is_address) {
    for (const Region* region = handshake->regions; region < handshake->regions + handshake->count; region++) {
        if (place - (is_address ? region->base : region->offset) < region->size) {
            return region;
        }
    }
    return NULL;
}

static size_t count_removed(const Guest* guest, Section section) {
    size_t count = 0;
    for (uint64_t page = section.offset / PAGE_BYTES; page < (section.offset + section.length) / PAGE_BYTES; page++) {
        count += isset(guest->removed, page) != 0;
    }
    return count * PAGE_BYTES;
}

/* Without bytes it puts zeros. It passes over the pages that are there, and wakes whoever waits for them. */
static Outcome put(Guest* guest, const Region* region, Section section, const char* bytes) {
    int faults = guest->handshake->faults;
    for (uint64_t done = 0; done < section.length; ) {
        struct uffdio_range rest = { region->base + (section.offset - region->offset) + done, section.length - done };
        struct uffdio_copy copy = { .dst = rest.start, .src = (uintptr_t) bytes + done, .len = rest.len };
        struct uffdio_zeropage zeros = { .range = rest };
        int status = bytes != NULL ? ioctl(faults, UFFDIO_COPY, &copy) : ioctl(faults, UFFDIO_ZEROPAGE, &zeros);
        int64_t count = bytes != NULL ? copy.copy : zeros.zeropage;
        if (count > 0) {
            done += (uint64_t) count;
        } else if (status != 0 && errno == EAGAIN) {
            return LATER;
        } else if (errno == EEXIST || errno == ENOENT || errno == ESRCH) {
            /* With the last two, the machine is ending. */
            ioctl(faults, UFFDIO_WAKE, &(struct uffdio_range) { rest.start, region->page_size });
            done += region->page_size;
        } else {
            system_problem("cannot give it a page of %" PRIu64 " KiB", region->page_size >> 10);
            return FAILED;
        }
    }
    for (uint64_t done = 0; done < section.length; done += PAGE_BYTES) {
        setbit(guest->filled, (section.offset + done) / PAGE_BYTES);
    }
    return FILLED;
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

static Outcome fill(Guest* guest, const Region* region, uint64_t offset) {
    const PageSource* source = guest->source;
    Section wanted = section_around(guest, region, offset);
    size_t removed = count_removed(guest, wanted);
    /* Huge pages cannot share the kernel's page of zeros. */
    if (region->page_size == PAGE_BYTES && (removed > 0 || has_only_zeros(source, wanted))) {
        return put(guest, region, wanted, NULL);
    }
    uint64_t start = wanted.offset - wanted.offset % source->unit;
    uint64_t end = MIN(roundup(wanted.offset + wanted.length, source->unit), source->size);
    char* bytes = guest->buffer + (wanted.offset - start);
    if (removed < wanted.length && !pages_read(source, (Section) { start, end - start }, guest->buffer)) {
        return FAILED;
    }
    for (uint64_t done = 0; removed > 0 && done < wanted.length; done += PAGE_BYTES) {
        if (isset(guest->removed, (wanted.offset + done) / PAGE_BYTES)) {
            memset(bytes + done, 0, PAGE_BYTES);
        }
    }
    return put(guest, region, wanted, bytes);
}

static void note_removal(Guest* guest, uint64_t start, uint64_t end) {
    const Handshake* handshake = guest->handshake;
    for (const Region* region = handshake->regions; region < handshake->regions + handshake->count; region++) {
        for (uint64_t address = MAX(start, region->base); address < MIN(end, region->base + region->size); address += PAGE_BYTES) {
            setbit(guest->removed, (region->offset + (address - region->base)) / PAGE_BYTES);
        }
    }
}

/* A fault can overtake the removal that caused it, so all events are read before any is answered. */
static bool read_events(Guest* guest) {
    struct uffd_msg events[32];
    for (ssize_t length; (length = read(guest->handshake->faults, events, sizeof(events))) >= 0; ) {
        for (const struct uffd_msg* event = events; event < events + (size_t) length / sizeof(*event); event++) {
            if (event->event == UFFD_EVENT_PAGEFAULT) {
                *APPEND(guest->waiting, guest->waiting_count) = event->arg.pagefault.address;
                guest->fault_count++;
            } else if (event->event == UFFD_EVENT_REMOVE || event->event == UFFD_EVENT_UNMAP) {
                note_removal(guest, event->arg.remove.start, event->arg.remove.end);
            } else {
                return problem("its userfaultfd reports event %#x, which no memory of a machine has", event->event);
            }
        }
        if ((size_t) length < sizeof(events)) {
            return true;
        }
    }
    return errno == EAGAIN || system_problem("cannot read its userfaultfd");
}

static Outcome resolve(Guest* guest, uint64_t address) {
    const Region* region = region_at(guest->handshake, address, true);
    if (region == NULL) {
        problem("it faults at %#" PRIx64 ", outside of the regions of its handshake", address);
        return FAILED;
    }
    uint64_t offset = region->offset + (address - region->base), page = offset / PAGE_BYTES;
    bool is_first = !isset(guest->filled, page) && !isset(guest->removed, page);
    Outcome outcome = fill(guest, region, offset);
    Recording* recording = guest->recording;
    if (outcome == FILLED && is_first && recording != NULL && recording->count < RECORDING_MAX_PAGES && page <= UINT32_MAX) {
        *APPEND(recording->pages, recording->count) = (uint32_t) page;
    }
    return outcome;
}

static Outcome resolve_waiting(Guest* guest) {
    Outcome outcome = FILLED;
    while (guest->waiting_count > 0 && (outcome = resolve(guest, guest->waiting[guest->waiting_count - 1])) == FILLED) {
        guest->waiting_count--;
    }
    return outcome;
}

static Outcome load_ahead(Guest* guest) {
    for (int loaded = 0; loaded < AHEAD_STEP && guest->loaded_ahead < guest->ahead->count; guest->loaded_ahead++) {
        uint64_t page = guest->ahead->pages[guest->loaded_ahead];
        const Region* region = region_at(guest->handshake, page * PAGE_BYTES, false);
        if (region != NULL && !isset(guest->filled, page) && !isset(guest->removed, page)) {
            Outcome outcome = fill(guest, region, page * PAGE_BYTES);
            if (outcome != FILLED) {
                return outcome;
            }
            loaded += (int) (region->page_size / PAGE_BYTES);
        }
    }
    return FILLED;
}

/* The kernel looks for the process before it finds that this range is none of its regions. */
bool guest_has_ended(const Handshake* handshake) {
    struct uffdio_zeropage nowhere = { .range = { UNUSED_ADDRESS, PAGE_BYTES } };
    return region_at(handshake, UNUSED_ADDRESS, true) == NULL && ioctl(handshake->faults, UFFDIO_ZEROPAGE, &nowhere) != 0 && errno == ESRCH;
}

/* The events are those of the userfaultfd, of the monitor and of stop. Returns false if the service is over. */
static bool await_events(const Handshake* handshake, struct pollfd* events, int millis) {
    bool must_probe = events[1].fd < 0 && (millis < 0 || millis > PROBE_INTERVAL_MS);
    bool is_quiet = poll(events, 3, must_probe ? PROBE_INTERVAL_MS : millis) == 0;
    return events[1].revents == 0 && events[2].revents == 0 && !(must_probe && is_quiet && guest_has_ended(handshake));
}

bool guest_serve(Guest* guest, int monitor, int stop, int64_t until_millis) {
    for (Outcome outcome = FILLED; outcome != FAILED; ) {
        struct pollfd events[] = { { guest->handshake->faults, POLLIN, 0 }, { monitor, POLLIN, 0 }, { stop, POLLIN, 0 } };
        int left = until_millis < 0 ? -1 : (int) MAX(until_millis - now_millis(), 0);
        if (!await_events(guest->handshake, events, outcome == LATER ? 1 : guest->loaded_ahead < guest->ahead->count ? 0 : left)
                || (left == 0 && outcome != LATER)) {
            return true;
        }
        outcome = events[0].revents != 0 && !read_events(guest) ? FAILED : resolve_waiting(guest);
        outcome = outcome == FILLED ? load_ahead(guest) : outcome;
    }
    return false;
}

void guest_poison(const Handshake* handshake, int monitor, int stop) {
    struct pollfd events[] = { { handshake->faults, POLLIN, 0 }, { monitor, POLLIN, 0 }, { stop, POLLIN, 0 } };
    for (const Region* region = handshake->regions; region < handshake->regions + handshake->count; region++) {
        ioctl(handshake->faults, UFFDIO_WAKE, &(struct uffdio_range) { region->base, region->size });
    }
    for (struct uffd_msg event; await_events(handshake, events, -1) && events[0].revents <= POLLIN; ) {
        if (read(handshake->faults, &event, sizeof(event)) == sizeof(event) && event.event == UFFD_EVENT_PAGEFAULT) {
            const Region* region = region_at(handshake, event.arg.pagefault.address, true);
            uint64_t size = region != NULL ? region->page_size : PAGE_BYTES;
            ioctl(handshake->faults, UFFDIO_POISON, &(struct uffdio_poison) { .range = { event.arg.pagefault.address / size * size, size } });
        }
    }
}

void guest_read_ahead(const PageSource* source, const Recording* recording) {
    uint8_t* seen = make_bits(source->size, NEIGHBOURHOOD);
    for (size_t i = 0; i < recording->count; i++) {
        uint64_t offset = recording->pages[i] * (uint64_t) PAGE_BYTES;
        if (!isset(seen, offset / NEIGHBOURHOOD)) {
            setbit(seen, offset / NEIGHBOURHOOD);
            packed_read_ahead(source, offset);
        }
    }
    free(seen);
}
