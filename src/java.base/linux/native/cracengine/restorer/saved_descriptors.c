/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/signalfd.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

#include "cracimage.h"
#include "image/process_plan.h"
#include "restore/plan.h"
#include "restorer/saved_descriptors.h"
#include "restorer/timers.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/proc_files.h"

#define SET_TIMER_COUNT _IOW('T', 0, uint64_t)

/* A descriptor that both reads and writes each pipe, or 0, for as long as the JVM's are opened. */
typedef struct {
    const ProcessPlan* process;
    const RestorePlan* plan;
    const int* shared;
    int* pipes;
} Opener;

static int open_again(int fd, uint32_t flags) {
    OWNED char* path = descriptor_path(fd);
    return open(path, (int) flags & ~(O_NOFOLLOW | O_DIRECT));
}

static int make_pipe(const Opener* opener, const PlannedPipe* planned) {
    const char* path = opener->process->bytes + planned->path_at;
    int ends[2] = { -1, -1 };
    if (*path == '\0' && pipe(ends) != 0) {
        return -1;
    }
    SCOPED_FD reader = ends[0];
    SCOPED_FD writer = ends[1];
    SCOPED_FD both = raise_descriptor(
        *path != '\0' ? open(path, O_RDWR | O_NONBLOCK) : open_again(reader, O_RDWR | O_NONBLOCK), opener->plan->floor);
    if (both >= 0 && planned->capacity != 0 && fcntl(both, F_GETPIPE_SZ) != (int) planned->capacity) {
        fcntl(both, F_SETPIPE_SZ, planned->capacity);
    }
    const char* content = opener->process->bytes + planned->content_at;
    if (both < 0 || write(both, content, planned->content_length) != planned->content_length) {
        return -1;
    }
    return take_descriptor(&both);
}

static int open_pipe(const Opener* opener, const PlannedDescriptor* planned) {
    int* both = &opener->pipes[planned->link];
    if (*both <= 0) {
        *both = make_pipe(opener, &opener->process->pipes[planned->link]);
    }
    return *both < 0 ? -1 : open_again(*both, planned->flags);
}

static int open_eventfd(const PlannedDescriptor* planned) {
    SCOPED_FD fd = eventfd(0, (int) planned->link);
    if (fd >= 0 && planned->value != 0 && eventfd_write(fd, planned->value) != 0) {
        return -1;
    }
    return take_descriptor(&fd);
}

static int open_signalfd(const PlannedDescriptor* planned) {
    sigset_t signals;
    sigemptyset(&signals);
    memcpy(&signals, &planned->value, sizeof(planned->value));
    return signalfd(-1, &signals, 0);
}

static int open_timerfd(const PlannedDescriptor* planned) {
    SCOPED_FD fd = timerfd_create((clockid_t) planned->clock, 0);
    PlannedTime due = planned->remaining;
    if ((planned->timer_flags & TFD_TIMER_ABSTIME) && !planned_timer_has_date(planned)) {
        due = planned_time_from_now(due, (clockid_t) planned->clock);
    }
    struct itimerspec setting = timer_setting(planned->interval, due);
    if (fd < 0 || timerfd_settime(fd, (int) planned->timer_flags, &setting, NULL) != 0) {
        return -1;
    }
    /* Not every kernel can set the count. Then the timer expires at once, so its reader still wakes. */
    setting.it_value = (struct timespec){ 0, 1 };
    if (planned->value != 0 && ioctl(fd, SET_TIMER_COUNT, &planned->value) != 0
        && timerfd_settime(fd, 0, &setting, NULL) != 0) {
        return -1;
    }
    return take_descriptor(&fd);
}

/* Returns -1, with errno. */
static int open_nameless(const Opener* opener, const PlannedDescriptor* planned) {
    switch (planned->kind) {
        case OPENS_PIPE:
            return open_pipe(opener, planned);
        case OPENS_MEMFD:
            return open_again(opener->shared[planned->link], planned->flags);
        case OPENS_EVENTFD:
            return open_eventfd(planned);
        case OPENS_EPOLL:
            return epoll_create1(0);
        case OPENS_TIMERFD:
            return open_timerfd(planned);
        case OPENS_SIGNALFD:
            return open_signalfd(planned);
        case OPENS_INOTIFY:
            return inotify_init1(0);
        default:
            return dup((int) planned->link);
    }
}

static int open_descriptor(const Opener* opener, const PlannedDescriptor* planned, Error* error) {
    SCOPED_FD fd = -1;
    if (planned->kind == OPENS_PATH) {
        int flags = (int) planned->flags & ~(O_CREAT | O_EXCL | O_TRUNC);
        fd = plan_open_file(opener->plan, opener->process->bytes + planned->path_at, flags, error);
        if (fd < 0) {
            return -1;
        }
    } else {
        fd = open_nameless(opener, planned);
        if (fd < 0 || (planned->kind != OPENS_SAME && fcntl(fd, F_SETFL, planned->flags) != 0)) {
            fail_system(error, "cannot open descriptor %d", planned->fd);
            return -1;
        }
    }
    bool has_offset = (planned->kind == OPENS_PATH || planned->kind == OPENS_MEMFD) && planned->value != 0;
    if (has_offset && lseek(fd, (off_t) planned->value, SEEK_SET) < 0 && errno != ESPIPE) {
        fail_system(error, "cannot set the offset of descriptor %d", planned->fd);
        return -1;
    }
    return take_descriptor(&fd);
}

bool saved_descriptors_open(const ProcessPlan* process, const RestorePlan* plan, const int* shared, Error* error) {
    OWNED int* pipes = allocate(process->pipe_count * sizeof(int));
    const Opener opener = { process, plan, shared, pipes };
    for (size_t i = 0; i < process->descriptor_count; i++) {
        const PlannedDescriptor* planned = &process->descriptors[i];
        if (!move_descriptor(open_descriptor(&opener, planned, error), planned->fd, error)) {
            return false;
        }
    }
    for (size_t i = 0; i < process->pipe_count; i++) {
        if (pipes[i] > 0) {
            close(pipes[i]);
        }
    }
    for (const PlannedWatch* watch = process->watches; watch < process->watches + process->watch_count; watch++) {
        struct epoll_event event = { (uint32_t) watch->events, { .u64 = watch->data } };
        if (epoll_ctl(watch->set, EPOLL_CTL_ADD, watch->fd, &event) != 0) {
            return fail_system(error, "cannot put descriptor %d back into the epoll set %d", watch->fd, watch->set);
        }
    }
    return true;
}

void saved_descriptors_close_others(const ProcessPlan* process, const RestorePlan* plan) {
    const Manifest* manifest = image_manifest(plan->image);
    int end = plan->floor;
    for (size_t i = 0; i < plan->given_count; i++) {
        end = MAX(end, plan->given[i] + 1);
    }
    OWNED bool* is_kept = allocate((size_t) end);
    is_kept[manifest->channel] = true;
    for (size_t i = 0; i < plan->given_count; i++) {
        is_kept[plan->given[i]] = true;
    }
    for (size_t i = 0; i < manifest->descriptor_count; i++) {
        is_kept[manifest->descriptors[i].fd] = true;
    }
    for (size_t i = 0; i < process->descriptor_count; i++) {
        is_kept[process->descriptors[i].fd] = true;
    }
    for (int first = STDERR_FILENO + 1, next; first < end; first = next + 1) {
        for (next = first; next < end && !is_kept[next];) {
            next++;
        }
        close_between(first, next);
    }
    close_from(end);
}
