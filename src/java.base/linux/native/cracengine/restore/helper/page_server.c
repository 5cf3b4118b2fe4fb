/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <linux/userfaultfd.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "cracimage.h"
#include "image/first_pages.h"
#include "image/manifest.h"
#include "image/working_set.h"
#include "pages/fault_server.h"
#include "pages/page_stream.h"
#include "pages/unpacker.h"
#include "restore/helper/page_server.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/descriptor_passing.h"
#include "util/error.h"
#include "util/file_io.h"

/* The pages that training did not need must not take a core from the first request. */
#define BACKGROUND_DELAY_MS 100
#define BACKGROUND_NICENESS 19

typedef struct {
    FaultServer faults;
    PageServerSetup setup;
    Unpacker unpacker;
    WorkingSet set;
    int is_filled; /* an eventfd */
} PageServer;

_Noreturn static void give_up(const PageServer* server, const char* cause) {
    dprintf(server->setup.verdict, "%s", cause);
    dprintf(server->setup.back_end, "%s", cause);
    kill(getpid(), CRAC_END_SIGNAL);
    pthread_exit(NULL);
}

/* It writes into the memory file, and never into the JVM. So it need not follow what the JVM maps. */
static FillOutcome fill(FaultServer* faults, const Region* region, uint64_t offset, Error* error) {
    PageServer* server = (PageServer*) faults;
    struct uffdio_range page = { region->base + (offset - region->offset), PAGE_BYTES };
    if (!unpacker_fill_page(&server->unpacker, offset, error)) {
        return FILL_FAILED;
    }
    if (ioctl(faults->faults, UFFDIO_WAKE, &page) != 0) {
        fail_system(error, "cannot wake a thread");
        return FILL_FAILED;
    }
    return FILL_DONE;
}

static bool receive_regions(PageServer* server, Error* error) {
    char byte;
    int socket = server->setup.back_end;
    if (receive_with_descriptor(socket, &byte, 1, &server->faults.faults) != 1 || server->faults.faults < 0) {
        return fail(error, "the restorer has sent no userfaultfd");
    }
    Region* regions = NULL;
    for (Region region; recv(socket, &region, sizeof(region), MSG_WAITALL) == sizeof(region);) {
        *APPEND(regions, server->faults.region_count) = region;
    }
    server->faults.regions = regions;
    return true;
}

/* The back end reads whatever it does not map. The regions come in the file's order. */
static bool fill_between_regions(PageServer* server, Error* error) {
    uint64_t offset = 0;
    for (size_t i = 0; i < server->faults.region_count; i++) {
        const Region* region = &server->faults.regions[i];
        if (!unpacker_fill(&server->unpacker, (Section){ offset, region->offset - offset }, error)) {
            return false;
        }
        offset = region->offset + region->size;
    }
    return unpacker_fill(&server->unpacker, (Section){ offset, server->unpacker.source->size - offset }, error);
}

static bool fill_all(PageServer* server, Error* error) {
    for (size_t i = 0; i < server->set.count; i++) {
        const PageRun* run = &server->set.runs[i];
        Section section = { run->offset, run->pages * (uint64_t) PAGE_BYTES };
        if (run->source == SOURCE_MEMORY && !unpacker_fill(&server->unpacker, section, error)) {
            return false;
        }
    }
    if (server->set.count > 0) {
        usleep(BACKGROUND_DELAY_MS * 1000);
        setpriority(PRIO_PROCESS, (id_t) syscall(SYS_gettid), BACKGROUND_NICENESS);
    }
    return unpacker_fill(&server->unpacker, (Section){ 0, server->unpacker.source->size }, error);
}

static void* fill_ahead(void* context) {
    PageServer* server = context;
    SCOPED(Error) error = { 0 };
    if (!fill_all(server, &error)) {
        give_up(server, error_text(&error));
    }
    eventfd_write(server->is_filled, 1);
    return NULL;
}

static bool serve_until_filled(PageServer* server, Error* error) {
    if (!receive_regions(server, error) || !fill_between_regions(server, error)) {
        return false;
    }
    if (write(server->setup.back_end, "", 1) != 1) {
        return fail_system(error, "cannot answer the restorer");
    }
    struct pollfd events[] = { { server->faults.faults, POLLIN, 0 }, { server->is_filled, POLLIN, 0 } };
    while (events[1].revents == 0) {
        poll(events, COUNT(events), -1);
        if (!fault_server_read(&server->faults, error) || fault_server_resolve(&server->faults, error) == FILL_FAILED) {
            return false;
        }
    }
    return true;
}

static void* serve(void* context) {
    PageServer* server = context;
    SCOPED(Error) error = { 0 };
    if (!serve_until_filled(server, &error)) {
        give_up(server, error_text(&error));
    }
    /* Once the JVM has closed its own, a hole in the file reads as zeros. */
    close(server->faults.faults);
    close(server->setup.back_end);
    close(server->setup.memory_file);
    if (write(server->setup.verdict, "", 1) != 1 && errno != EPIPE) {
        give_up(server, "cannot tell the JVM that its memory is complete");
    }
    return NULL;
}

static bool prepare(PageServer* server, Error* error) {
    const PageServerSetup* setup = &server->setup;
    const Manifest* manifest = image_manifest(setup->image);
    PageSource* source = image_open_pages(setup->image, manifest_memory_part(manifest), error);
    if (!unpacker_open(&server->unpacker, source, setup->memory_file, error)
        || !first_pages_read_rest(&server->set, setup->image, error)) {
        return false;
    }
    size_t count;
    OWNED Section* eager = working_set_eager(&server->set, manifest, setup->laziness, &count);
    for (size_t i = 0; i < count; i++) {
        unpacker_skip(&server->unpacker, eager[i]);
    }
    return true;
}

bool page_server_start(pthread_t* thread, const PageServerSetup* setup, Error* error) {
    static PageServer server;
    server = (PageServer){ .faults.fill = fill, .setup = *setup, .is_filled = eventfd(0, 0) };
    if (!prepare(&server, error)) {
        return false;
    }
    pthread_t filler;
    errno = pthread_create(&filler, NULL, fill_ahead, &server);
    if (errno == 0) {
        errno = pthread_create(thread, NULL, serve, &server);
    }
    if (errno != 0) {
        return fail_system(error, "the page server cannot start a thread");
    }
    return true;
}
