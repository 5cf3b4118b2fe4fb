/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "process/service.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/clock.h"
#include "util/error.h"
#include "vm/guest.h"
#include "vm/handler.h"
#include "vm/handshake.h"
#include "vm/layers.h"
#include "vm/monitor.h"
#include "vm/recording.h"
#include "vm/warden.h"

typedef struct {
    Handler* handler;
    int connection;
    Monitor monitor;
    Handshake handshake;
} Machine;

static const Recording NOTHING;

bool handler_open(Handler* handler, const char* path, int record_millis, Error* error) {
    *handler = (Handler){ .source = layers_open(path, error),
                          .ahead = &handler->stored,
                          .record_fd = -1,
                          .record_millis = record_millis,
                          .stop = eventfd(0, EFD_CLOEXEC),
                          .busy = PTHREAD_RWLOCK_INITIALIZER };
    if (handler->source == NULL) {
        return false;
    }
    if (!recording_read(&handler->stored, handler->source, error) && record_millis == 0) {
        service_log("%s: %s", path, error_text(error));
    }
    if (record_millis == 0) {
        return true;
    }
    handler->record_fd = recording_open(handler->source, error);
    return handler->record_fd >= 0;
}

static bool start_thread(void* (*function)(void*), void* argument, Error* error) {
    pthread_t thread;
    errno = pthread_create(&thread, NULL, function, argument);
    if (errno != 0) {
        return fail_system(error, "cannot start a thread");
    }
    pthread_detach(thread);
    return true;
}

static void* read_ahead(void* argument) {
    const Handler* handler = argument;
    guest_read_ahead(handler->source, handler->ahead);
    return NULL;
}

/* Only the thread that has taken the descriptor touches the fresh recording. */
static bool record(Machine* machine, Guest* guest, int fd, Error* error) {
    Handler* handler = machine->handler;
    Recording* recording = &handler->fresh;
    recording->count = 0;
    guest->recording = recording;
    bool ok = guest_serve(guest, machine->monitor.pidfd, handler->stop, now_millis() + handler->record_millis, error);
    guest->recording = NULL;
    if (!ok || recording->count == 0) {
        handler->record_fd = fd;
    } else if (recording_write(recording, handler->source, fd, error)) {
        handler->ahead = recording;
        service_log("recorded %zu pages of process %d", recording->count, machine->monitor.pid);
    } else {
        service_log("%s", error_text(error));
    }
    return ok;
}

static void tell_warden(const Warden* warden, const Monitor* monitor) {
    SCOPED(Error) error = { 0 };
    if (warden != NULL && monitor->can_kill && monitor->pidfd >= 0 && !warden_add(warden, monitor->pidfd, &error)) {
        service_log("process %d may hang if this one is killed: %s", monitor->pid, error_text(&error));
    }
}

static void log_end(const Machine* machine, uint64_t faults) {
    if (guest_has_ended(&machine->handshake)) {
        service_log("process %d has ended, after %" PRIu64 " faults", machine->monitor.pid, faults);
    } else {
        service_log("ending process %d with this one, after %" PRIu64 " faults", machine->monitor.pid, faults);
    }
}

static bool serve_memory(Machine* machine, Error* error) {
    Handler* handler = machine->handler;
    const Monitor* monitor = &machine->monitor;
    tell_warden(handler->warden, monitor);
    int record_fd = atomic_exchange(&handler->record_fd, -1);
    Guest guest = { .source = handler->source,
                    .handshake = &machine->handshake,
                    .ahead = record_fd < 0 ? handler->ahead : &NOTHING };
    if (guest.ahead->count > 0) {
        start_thread(read_ahead, handler, IGNORE_ERROR);
    }
    if (!handler->is_quiet) {
        service_log("serving process %d%s", monitor->pid,
                    monitor->can_kill ? "" : ", which it has no right to end if that fails");
    }
    guest_open(&guest);
    bool ok = true;
    if (record_fd >= 0) {
        ok = record(machine, &guest, record_fd, error);
    }
    if (ok) {
        ok = guest_serve(&guest, monitor->pidfd, handler->stop, -1, error);
    }
    if (ok && !handler->is_quiet) {
        log_end(machine, guest.server.fault_count);
    }
    guest_close(&guest);
    return ok;
}

static void release(Machine* machine) {
    /* A connection without a byte is a probe, and no machine. */
    if (machine->handshake.is_empty) {
        monitor_spare(&machine->monitor);
    } else {
        monitor_kill(&machine->monitor);
    }
    handshake_close(&machine->handshake);
    close(machine->connection);
    free(machine);
}

static void* serve_machine(void* argument) {
    Machine* machine = argument;
    Handler* handler = machine->handler;
    SCOPED(Error) error = { 0 };
    bool ok = handshake_receive(&machine->handshake, machine->connection, handler->source->size, &error);
    pthread_rwlock_rdlock(&handler->busy);
    if (ok) {
        ok = serve_memory(machine, &error);
    }
    if (!ok && !machine->handshake.is_empty) {
        service_log("ending process %d: %s", machine->monitor.pid, error_text(&error));
        if (!machine->monitor.can_kill && machine->handshake.faults >= 0) {
            guest_poison(&machine->handshake, machine->monitor.pidfd, handler->stop);
        }
    }
    release(machine);
    pthread_rwlock_unlock(&handler->busy);
    return NULL;
}

void handler_add(Handler* handler, int connection) {
    Machine* machine = allocate(sizeof(*machine));
    *machine = (Machine){ .handler = handler, .connection = connection, .handshake.faults = -1 };
    SCOPED(Error) error = { 0 };
    if (!monitor_open(&machine->monitor, connection, &error) || !start_thread(serve_machine, machine, &error)) {
        service_log("ending process %d: %s", machine->monitor.pid, error_text(&error));
        release(machine);
    }
}

void handler_stop(Handler* handler) {
    eventfd_write(handler->stop, 1);
    pthread_rwlock_wrlock(&handler->busy);
}
