/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_FAULT_SERVER_H
#define CRAC_FAULT_SERVER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "util/error.h"
#include "util/file_io.h"

/* Answers the faults that a userfaultfd reports, for a restored JVM or for a machine. One thread uses it. */

/* A mapping in the process that faults, and where its bytes are in a source. */
typedef struct {
    uint64_t base, size, offset, page_size;
} Region;

/* The kernel takes no page while it waits for an event to be read. */
typedef enum { FILL_DONE, FILL_LATER, FILL_FAILED } FillOutcome;

typedef struct FaultServer {
    int faults; /* the userfaultfd, which does not block */
    const Region* regions;
    size_t region_count;
    /* Makes the page with that offset present, and wakes those who wait for it. */
    FillOutcome (*fill)(struct FaultServer* server, const Region* region, uint64_t offset, Error* error);
    /* Hears that the process has given a section up. It may be NULL. */
    void (*note_removal)(struct FaultServer* server, Section section);

    /* These start out zeroed. */
    uint64_t fault_count;
    uint64_t* waiting; /* the addresses of faults that are not resolved yet */
    size_t waiting_count;
} FaultServer;

/* Both return NULL if there is none. */
const Region* region_at_address(const Region* regions, size_t count, uint64_t address);
const Region* region_at_offset(const Region* regions, size_t count, uint64_t offset);

/* Takes all events. A fault can overtake the removal that caused it, so none is answered before all are read. */
bool fault_server_read(FaultServer* server, Error* error);

FillOutcome fault_server_resolve(FaultServer* server, Error* error);

/* The descriptor and the regions stay the caller's. */
void fault_server_close(FaultServer* server);

#endif
