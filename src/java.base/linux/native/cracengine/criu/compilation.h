/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_COMPILATION_H
#define CRAC_COMPILATION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "criu/dumped_memory.h"
#include "dump.pb-c.h"
#include "host/host_libc.h"
#include "image/manifest.h"
#include "image/process_plan.h"
#include "util/error.h"

/* Only for the files that implement compile.h. */
typedef struct {
    ProcessPlan plan;
    int generation;
    const Manifest* manifest;
    const DumpedMemory* memory;
    const HostLibc* libc;
    DumpedFile** files; /* by their ids */
    size_t file_count;
    uint64_t* memfd_ids; /* for the first entries of the plan's shared memory */
    size_t memfd_count;
} Compilation;

/* CRIU's record of an open or mapped file. It is an empty one if there is none. */
const DumpedFile* compilation_file(const Compilation* job, uint64_t id);

/* The index in the plan's shared memory. */
uint32_t compilation_memfd(const Compilation* job, const DumpedMemfdEnd* end);

bool compile_threads(Compilation* job, Error* error);
bool compile_memory(Compilation* job, Error* error);
/* After the memory, which has the memfds. */
bool compile_descriptors(Compilation* job, Error* error);

/* What the rest needs to know of a thread's registers. */
typedef struct {
    uint32_t registers_at;
    uint64_t instruction, thread_pointer, clear_address;
} CompiledCpu;

/* One file implements it for each architecture. Returns false if the core is malformed. */
bool compile_cpu(ProcessPlan* plan, const DumpedCore* core, CompiledCpu* compiled);

#endif
