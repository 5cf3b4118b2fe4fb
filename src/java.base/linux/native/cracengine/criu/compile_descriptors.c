/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <inttypes.h>
#include <stdlib.h>
#include <sys/eventfd.h>

#include "criu/compilation.h"
#include "criu/dump_file.h"
#include "dump.pb-c.h"
#include "image/process_plan.h"
#include "inventory/descriptors.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"

/* CRIU's ids for the entries of the plan's pipes. Named ones are counted apart. */
typedef struct {
    struct PipeId {
        uint32_t id, index;
    } * entries;
    size_t count;
} PipeIds;

static void add_pipe(ProcessPlan* plan, PipeIds* known, uint32_t id, PlannedPipe pipe) {
    *APPEND(known->entries, known->count) = (struct PipeId){ id, (uint32_t) plan->pipe_count };
    *APPEND(plan->pipes, plan->pipe_count) = pipe;
}

static bool add_pipes(Compilation* job, const char* name, PipeIds* known, Error* error) {
    ProcessPlan* plan = &job->plan;
    SCOPED(DumpFile) list = dump_file_open(job->generation, "%s", name);
    for (const DumpedPipe* pipe; (pipe = dump_file_next(&list, &dumped_pipe__descriptor)) != NULL;) {
        const char* content = dump_file_take(&list, pipe->length);
        if (content != NULL) {
            uint32_t content_at = process_plan_add_bytes(plan, content, pipe->length);
            add_pipe(plan, known, pipe->id, (PlannedPipe){ 0, pipe->capacity, content_at, pipe->length });
        }
    }
    return dump_file_check_end(&list, error);
}

/* CRIU has nothing on a pipe that the JVM only writes to. */
static void link_pipe(ProcessPlan* plan, PlannedDescriptor* planned, PipeIds* known, uint32_t id) {
    size_t i = 0;
    while (i < known->count && known->entries[i].id != id) {
        i++;
    }
    if (i == known->count) {
        add_pipe(plan, known, id, (PlannedPipe){ 0 });
    }
    planned->kind = OPENS_PIPE;
    planned->link = known->entries[i].index;
}

static void add_epoll(ProcessPlan* plan, PlannedDescriptor* planned, const DumpedEpoll* epoll) {
    planned->kind = OPENS_EPOLL;
    planned->flags = epoll->flags;
    for (size_t i = 0; i < epoll->n_watches; i++) {
        const DumpedWatch* watch = epoll->watches[i];
        *APPEND(plan->watches, plan->watch_count) =
            (PlannedWatch){ planned->fd, (int32_t) watch->fd, watch->events, watch->data };
    }
}

static void add_timerfd(PlannedDescriptor* planned, const DumpedTimerfd* timer) {
    planned->kind = OPENS_TIMERFD;
    planned->flags = timer->flags;
    planned->clock = timer->clock;
    planned->timer_flags = timer->timer_flags;
    planned->value = timer->count;
    planned->interval = (PlannedTime){ timer->interval_seconds, timer->interval_nanos };
    planned->remaining = (PlannedTime){ timer->remaining_seconds, timer->remaining_nanos };
    if (planned_timer_has_date(planned)) {
        planned->remaining = planned_time_from_now(planned->remaining, CLOCK_REALTIME);
    }
}

static void describe(PlannedDescriptor* planned, DescriptorKind kind, uint32_t flags, uint64_t value) {
    planned->kind = kind;
    planned->flags = flags;
    planned->value = value;
}

/* Returns false if no plan can express it. An owner is a process that gets signals, by an id that a copy lacks. */
static bool describe_file(Compilation* job, PlannedDescriptor* planned, const DumpedFile* file, PipeIds* pipes,
                          PipeIds* fifos) {
    ProcessPlan* plan = &job->plan;
    if (file->named != NULL) {
        describe(planned, OPENS_PATH, file->named->flags, file->named->offset);
        planned->path_at = process_plan_add_text(plan, file->named->path);
        return file->named->owner->pid == 0;
    }
    if (file->pipe != NULL) {
        planned->flags = file->pipe->flags;
        link_pipe(plan, planned, pipes, file->pipe->pipe);
        return file->pipe->owner->pid == 0;
    }
    if (file->fifo != NULL) {
        const DumpedPath* named = compilation_file(job, file->fifo->file)->named;
        if (named == NULL) {
            return false;
        }
        link_pipe(plan, planned, fifos, file->fifo->pipe);
        planned->flags = named->flags;
        plan->pipes[planned->link].path_at = process_plan_add_text(plan, named->path);
        return named->owner->pid == 0;
    }
    if (file->memfd != NULL) {
        describe(planned, OPENS_MEMFD, file->memfd->flags, file->memfd->offset);
        planned->link = compilation_memfd(job, file->memfd);
    } else if (file->eventfd != NULL) {
        describe(planned, OPENS_EVENTFD, file->eventfd->flags, file->eventfd->count);
        planned->link = file->eventfd->is_semaphore ? EFD_SEMAPHORE : 0;
    } else if (file->signalfd != NULL) {
        describe(planned, OPENS_SIGNALFD, file->signalfd->flags, file->signalfd->mask);
    } else if (file->inotify != NULL && file->inotify->n_watches == 0) {
        describe(planned, OPENS_INOTIFY, file->inotify->flags, 0);
    } else if (file->epoll != NULL) {
        add_epoll(plan, planned, file->epoll);
    } else if (file->timerfd != NULL) {
        add_timerfd(planned, file->timerfd);
    } else {
        return false;
    }
    return true;
}

static int by_number(const void* first, const void* second) {
    return (int) ((const DumpedDescriptor*) first)->fd - (int) ((const DumpedDescriptor*) second)->fd;
}

bool compile_descriptors(Compilation* job, Error* error) {
    PipeIds pipes = { 0 }, fifos = { 0 };
    if (!add_pipes(job, "pipes-data.img", &pipes, error) || !add_pipes(job, "fifo-data.img", &fifos, error)) {
        return false;
    }
    const DumpedIds* ids = dump_file_only(dump_file_open(job->generation, "ids-%" PRIu64 ".img", job->manifest->pid),
                                          &dumped_ids__descriptor, error);
    if (ids == NULL) {
        return false;
    }
    SCOPED(DumpFile) list = dump_file_open(job->generation, "fdinfo-%" PRIu32 ".img", ids->descriptors);
    OWNED DumpedDescriptor* all = NULL;
    size_t count = 0;
    for (const DumpedDescriptor* each; (each = dump_file_next(&list, &dumped_descriptor__descriptor)) != NULL;) {
        const DumpedPath* named = compilation_file(job, each->file)->named;
        if (named == NULL || !is_left_to_callers(job->manifest, (int) each->fd, named->path)) {
            *APPEND(all, count) = *each;
        }
    }
    qsort(all, count, sizeof(*all), by_number);

    for (size_t i = 0; i < count; i++) {
        PlannedDescriptor* planned = APPEND(job->plan.descriptors, job->plan.descriptor_count);
        planned->fd = (int32_t) all[i].fd;
        size_t first = 0;
        while (all[first].file != all[i].file) {
            first++;
        }
        if (first < i) {
            planned->kind = OPENS_SAME;
            planned->link = all[first].fd;
        } else if (!describe_file(job, planned, compilation_file(job, all[i].file), &pipes, &fifos)) {
            return fail(error, "descriptor %d is of a kind that no image can hold; close it in a Resource",
                        planned->fd);
        }
    }
    return dump_file_check_end(&list, error);
}
