/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <linux/userfaultfd.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cracimage.h"
#include "map-server-record.h"
#include "page_server.h"

/* The pages that training did not need must not take a core from the first request. */
#define BACKGROUND_DELAY_MS 100
#define BACKGROUND_NICENESS 19

typedef struct map_server_record Extent;

typedef struct {
    Unpacker* unpacker;
    const WorkingSet* set;
    int criu, status, faults;
    Extent* extents;
    size_t extent_count;
} Server;

static void or_give_up(const Server* server, bool ok) {
    if (!ok) {
        dprintf(server->status, "%s", problem_text());
        dprintf(server->criu, "%s", problem_text());
        _exit(1);
    }
}

static bool receive_extents(Server* server) {
    char byte;
    if (receive_with_descriptor(server->criu, &byte, 1, &server->faults) != 1 || server->faults < 0) {
        return problem("CRIU has sent no userfaultfd");
    }
    for (Extent extent; recv(server->criu, &extent, sizeof(extent), MSG_WAITALL) == sizeof(extent); ) {
        *APPEND(server->extents, server->extent_count) = extent;
    }
    return true;
}

/* CRIU reads whatever it does not map. The extents come in the file's order. */
static bool fill_between_extents(const Server* server) {
    uint64_t offset = 0;
    for (const Extent* extent = server->extents; extent < server->extents + server->extent_count; extent++) {
        if (!unpacker_fill(server->unpacker, (Section) { offset, extent->offset - offset })) {
            return false;
        }
        offset = extent->offset + extent->length;
    }
    return unpacker_fill(server->unpacker, (Section) { offset, server->unpacker->source->size - offset });
}

static bool resolve(const Server* server, uint64_t address) {
    for (const Extent* extent = server->extents; extent < server->extents + server->extent_count; extent++) {
        if (address - extent->address < extent->length) {
            struct uffdio_range page = { address, PAGE_BYTES };
            return unpacker_fill_page(server->unpacker, extent->offset + (address - extent->address))
                && (ioctl(server->faults, UFFDIO_WAKE, &page) == 0 || system_problem("cannot wake a thread"));
        }
    }
    return problem("a page is missing outside of the image");
}

static void* serve_faults(void* argument) {
    Server* server = argument;
    for (struct uffd_msg fault; ; ) {
        poll(&(struct pollfd) { .fd = server->faults, .events = POLLIN }, 1, -1);
        if (read(server->faults, &fault, sizeof(fault)) == sizeof(fault)) {
            or_give_up(server, resolve(server, fault.arg.pagefault.address));
        } else {
            /* The page has come by other means. */
            or_give_up(server, errno == EAGAIN || system_problem("cannot read the userfaultfd"));
        }
    }
    return NULL;
}

static void* fill_ahead(void* argument) {
    Server* server = argument;
    for (const PageRun* run = server->set->runs; run < server->set->runs + server->set->count; run++) {
        Section section = { run->offset, run->pages * (uint64_t) PAGE_BYTES };
        or_give_up(server, run->source != SOURCE_MEMORY || unpacker_fill(server->unpacker, section));
    }
    if (server->set->count > 0) {
        usleep(BACKGROUND_DELAY_MS * 1000);
        setpriority(PRIO_PROCESS, (id_t) syscall(SYS_gettid), BACKGROUND_NICENESS);
    }
    or_give_up(server, unpacker_fill(server->unpacker, (Section) { 0, server->unpacker->source->size }));
    return NULL;
}

static pthread_t start_thread(Server* server, void* (*function)(void*)) {
    pthread_t thread;
    errno = pthread_create(&thread, NULL, function, server);
    or_give_up(server, errno == 0 || system_problem("the page server cannot start a thread"));
    return thread;
}

_Noreturn static void serve(Server* server) {
    prctl(PR_SET_NAME, "crac-pages");
    pthread_t filler = start_thread(server, fill_ahead);
    or_give_up(server, receive_extents(server) && fill_between_extents(server));
    start_thread(server, serve_faults);
    or_give_up(server, write(server->criu, "", 1) == 1 || system_problem("cannot answer CRIU"));
    pthread_join(filler, NULL);
    _exit(write(server->status, "", 1) != 1);
}

bool page_server_start(Handover* handover, Unpacker* unpacker, const WorkingSet* set) {
    int criu[2], status[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, criu) != 0 || pipe(status) != 0) {
        return system_problem("cannot start the page server");
    }
    int kept[] = { criu[1], status[1], unpacker->target, unpacker->source->fd, unpacker->source->channel };
    pid_t pid = handover_fork(handover, kept, COUNT(kept));
    if (pid == 0) {
        serve(&(Server) { .unpacker = unpacker, .set = set, .criu = criu[1], .status = status[1] });
    } else if (pid < 0) {
        return system_problem("cannot start the page server");
    }
    close(criu[1]);
    close(status[1]);
    int socket = handover_descriptor(handover, CRAC_KEY_FAULTS, criu[0]);
    strings_add(&handover->arguments, "--map-server=%d", socket);
    return socket >= 0 && handover_descriptor(handover, CRAC_KEY_SERVER_STATUS, status[0]) >= 0;
}
