/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "clock.h"
#include "guest.h"
#include "handler.h"
#include "layers.h"
#include "lifeline.h"
#include "service.h"

typedef struct {
    Handler* handler;
    int connection;
    pid_t pid;              /* the monitor's; 0 if it is in another namespace */
    int ended;              /* its pidfd, or -1 */
    Lifeline lifeline;
    bool can_kill;
    Handshake handshake;
} Machine;

static const Recording NOTHING;

bool handler_open(Handler* handler, const char* path, int record_millis) {
    Recording* recording = allocate(sizeof(*recording));
    *handler = (Handler) { .source = layers_open(path), .ahead = recording, .record_fd = -1, .record_millis = record_millis,
                           .stop = eventfd(0, EFD_CLOEXEC), .busy = PTHREAD_RWLOCK_INITIALIZER };
    if (handler->source == NULL) {
        return false;
    } else if (!recording_read(recording, handler->source) && record_millis == 0) {
        service_log("%s: %s", path, problem_text());
    }
    return record_millis == 0 || (handler->record_fd = recording_open(handler->source)) >= 0;
}

static bool start_thread(void* (*function)(void*), void* argument) {
    pthread_t thread;
    return ((errno = pthread_create(&thread, NULL, function, argument)) == 0 && pthread_detach(thread) == 0)
        || system_problem("cannot start a thread");
}

static void* read_ahead(void* argument) {
    const Handler* handler = argument;
    guest_read_ahead(handler->source, handler->ahead);
    return NULL;
}

static bool record(Machine* machine, Guest* guest, int fd) {
    Handler* handler = machine->handler;
    Recording* recording = guest->recording = allocate(sizeof(*recording));
    bool ok = guest_serve(guest, machine->ended, handler->stop, now_millis() + handler->record_millis);
    guest->recording = NULL;
    if (!ok || recording->count == 0) {
        handler->record_fd = fd;
    } else if (recording_write(recording, handler->source, fd)) {
        handler->ahead = recording;
        service_log("recorded %zu pages of process %d", recording->count, machine->pid);
    } else {
        service_log("%s", problem_text());
    }
    return ok;
}

static bool serve_memory(Machine* machine) {
    Handler* handler = machine->handler;
    int record_fd = atomic_exchange(&handler->record_fd, -1);
    Guest guest = { .source = handler->source, .handshake = &machine->handshake, .ahead = record_fd < 0 ? handler->ahead : &NOTHING };
    if (guest.ahead->count > 0) {
        start_thread(read_ahead, handler);
    }
    if (!handler->is_quiet) {
        service_log("serving process %d%s", machine->pid, machine->can_kill ? "" : ", which it has no right to end if that fails");
    }
    guest_open(&guest);
    bool ok = (record_fd < 0 || record(machine, &guest, record_fd)) && guest_serve(&guest, machine->ended, handler->stop, -1);
    if (ok && !handler->is_quiet) {
        bool has_ended = guest_has_ended(&machine->handshake);
        service_log(has_ended ? "process %d has ended, after %" PRIu64 " faults" : "ending process %d with this one, after %" PRIu64 " faults",
                    machine->pid, guest.fault_count);
    }
    guest_close(&guest);
    return ok;
}

static void release(Machine* machine) {
    lifeline_cut(&machine->lifeline);
    handshake_close(&machine->handshake);
    close(machine->ended);
    close(machine->connection);
    free(machine);
}

static void* serve_machine(void* argument) {
    Machine* machine = argument;
    Handler* handler = machine->handler;
    bool ok = handshake_receive(&machine->handshake, machine->connection, handler->source->size);
    pthread_rwlock_rdlock(&handler->busy);
    /* A connection without a byte is a probe, and no machine. */
    if (machine->handshake.is_empty) {
        lifeline_tie(&machine->lifeline, 0);
    } else if (!ok || !serve_memory(machine)) {
        service_log("ending process %d: %s", machine->pid, problem_text());
        if (!machine->can_kill && machine->handshake.faults >= 0) {
            guest_poison(&machine->handshake, machine->ended, handler->stop);
        }
    }
    release(machine);
    pthread_rwlock_unlock(&handler->busy);
    return NULL;
}

void handler_add(Handler* handler, int connection) {
    struct ucred peer = { 0 };
    getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t) { sizeof(peer) });
    Machine* machine = allocate(sizeof(*machine));
    /* A monitor may close its connection, and run on. */
    int process = (int) syscall(SYS_pidfd_open, peer.pid, 0);
    *machine = (Machine) { .handler = handler, .connection = connection, .pid = peer.pid, .ended = process,
                           .lifeline = { { -1, -1 } }, .can_kill = peer.pid > 0 && kill(peer.pid, 0) == 0, .handshake.faults = -1 };
    if (!lifeline_open(&machine->lifeline) || (machine->can_kill && !lifeline_tie(&machine->lifeline, peer.pid))
            || !start_thread(serve_machine, machine)) {
        service_log("ending process %d: %s", peer.pid, problem_text());
        syscall(SYS_pidfd_send_signal, process, SIGKILL, NULL, 0);
        release(machine);
    }
}

void handler_stop(Handler* handler) {
    eventfd_write(handler->stop, 1);
    pthread_rwlock_wrlock(&handler->busy);
}
