/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PROCESS_PLAN_H
#define CRAC_PROCESS_PLAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#include "cracimage.h"
#include "util/error.h"

/*
 * All of the JVM's process but the content of its memory, as flat tables. A checkpoint compiles them from the dump,
 * and the restorer follows them. A field that ends with _at is an offset in the table of bytes.
 */

typedef enum { MAPS_NOTHING, MAPS_FILE, MAPS_SHARED_MEMORY } MappingSource;

typedef struct {
    uint64_t start, end, offset;
    uint64_t advice; /* a bit for each value of madvise */
    uint32_t protection, flags;
    uint32_t source;
    uint32_t is_droppable;
    uint32_t path_at, open_flags; /* of a file */
    uint32_t shared;              /* an index, for shared memory */
    uint32_t first_piece, piece_count, unused;
} PlannedMapping;

/* Pages that a part of the image has. Zeros need a piece only where a file would show through. */
typedef struct {
    uint64_t address; /* or the offset, in shared memory */
    uint64_t length, offset;
    uint64_t is_hole;
} PlannedPiece;

/* Pages under MADV_GUARD_INSTALL. */
typedef struct {
    uint64_t start, end;
} PlannedGuard;

/* A memfd, or shared anonymous memory. */
typedef struct {
    uint64_t size;
    uint32_t name_at, flags, seals;
    uint32_t part_at, first_piece, piece_count;
} PlannedShared;

typedef enum {
    OPENS_PATH,
    OPENS_SAME,    /* what an earlier descriptor, the link, has open */
    OPENS_PIPE,    /* the link is an index of pipes */
    OPENS_MEMFD,   /* the link is an index of shared */
    OPENS_EVENTFD, /* the link is its mode: 0 or EFD_SEMAPHORE */
    OPENS_EPOLL,
    OPENS_TIMERFD,
    OPENS_SIGNALFD,
    OPENS_INOTIFY,
} DescriptorKind;

typedef struct {
    uint64_t seconds, nanos;
} PlannedTime;

typedef struct {
    int32_t fd;
    uint32_t kind, flags, link;
    uint32_t path_at;
    uint32_t clock, timer_flags, unused;
    uint64_t value; /* the offset, the count or the mask of signals */
    PlannedTime interval, remaining;
} PlannedDescriptor;

typedef struct {
    uint32_t path_at; /* empty unless it has a name */
    uint32_t capacity, content_at, content_length;
} PlannedPipe;

/* A descriptor in an epoll set. */
typedef struct {
    int32_t set, fd;
    uint64_t events, data;
} PlannedWatch;

/* The first is the process's main thread. */
typedef struct {
    uint64_t id_address;    /* where the C library keeps its id, or 0 */
    uint64_t clear_address; /* what the kernel clears at its exit */
    uint64_t robust_list, blocked;
    uint64_t signal_stack, signal_stack_size, signal_stack_flags;
    uint64_t rseq;
    uint32_t rseq_size, rseq_signature;
    uint32_t no_new_privileges, death_signal;
    uint32_t registers_at, name_at;
} PlannedThread;

#define WHOLE_PROCESS (-1)

/* One that is pending. */
typedef struct {
    int32_t thread; /* an index, or WHOLE_PROCESS */
    uint32_t info_at;
} PlannedSignal;

typedef struct {
    uint64_t signal;
    uint64_t handler, flags, restorer, mask; /* as the kernel takes them */
} PlannedAction;

typedef struct {
    int32_t is_posix; /* otherwise the id is one that setitimer takes */
    int32_t id, clock, signal, notification, unused;
    uint64_t value;
    PlannedTime interval, remaining;
} PlannedTimer;

#define VDSO_FUNCTION_LIMIT 8

/* The code that the kernel had mapped into the JVM. The pages that it reads lie with it between start and end. */
typedef struct {
    uint64_t start, end, code;
    uint32_t code_at, code_length;
    uint32_t functions[VDSO_FUNCTION_LIMIT]; /* their offsets in the code, or 0 */
} PlannedVdso;

/* There is one. */
typedef struct {
    uint64_t code_start, code_end, data_start, data_end, brk_start, brk, stack_start;
    uint64_t arguments_start, arguments_end, environment_start, environment_end;
    uint32_t auxv_at, auxv_length;
    uint32_t directory_at, umask;
    uint32_t is_private, is_subreaper, lacks_huge_pages, barriers;
    PlannedVdso vdso;
} PlannedProcess;

#define PLAN_TABLES(TABLE) \
    TABLE(PlannedProcess, process, process_count) \
    TABLE(PlannedMapping, mappings, mapping_count) \
    TABLE(PlannedPiece, pieces, piece_count) \
    TABLE(PlannedGuard, guards, guard_count) \
    TABLE(PlannedShared, shared, shared_count) \
    TABLE(PlannedDescriptor, descriptors, descriptor_count) \
    TABLE(PlannedPipe, pipes, pipe_count) \
    TABLE(PlannedWatch, watches, watch_count) \
    TABLE(PlannedThread, threads, thread_count) \
    TABLE(PlannedSignal, signals, signal_count) \
    TABLE(PlannedAction, actions, action_count) \
    TABLE(PlannedTimer, timers, timer_count) \
    TABLE(char, bytes, byte_count)

#define PLAN_MEMBERS(type, name, count) \
    type* name; \
    size_t count;

/* Starts out zeroed. Mappings go by address, and descriptors by number. */
typedef struct {
    PLAN_TABLES(PLAN_MEMBERS)
} ProcessPlan;

bool planned_time_is_zero(PlannedTime time);

/* The time on that clock when so much more has passed. Zero, which stops a timer, stays zero. */
PlannedTime planned_time_from_now(PlannedTime time, clockid_t clock);

bool planned_clock_tells_date(clockid_t clock);

/* Whether a timerfd is set to a date, which the plan then has in the place of the remaining time. */
bool planned_timer_has_date(const PlannedDescriptor* timer);

/* These add to the table of bytes, and return the offset. */
uint32_t process_plan_add_bytes(ProcessPlan* plan, const void* bytes, size_t length);
uint32_t process_plan_add_text(ProcessPlan* plan, const char* text);

/* Returns false, with errno. */
bool process_plan_write(const ProcessPlan* plan, int fd);

/* Its tables lie in one block, which is freed with the first. */
bool process_plan_read(ProcessPlan* plan, const Image* image, Error* error);

#endif
