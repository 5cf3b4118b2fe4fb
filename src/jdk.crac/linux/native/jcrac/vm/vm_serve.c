/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <getopt.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#include "command_line.h"
#include "commands.h"
#include "process/service.h"
#include "util/allocation.h"
#include "util/error.h"
#include "util/file_io.h"
#include "vm/handler.h"
#include "vm/vm_socket.h"
#include "vm/warden.h"

#define SHORTAGE_PAUSE_MS 1000
#define RECORD_SECONDS    "10"

static bool serve_file(const char* file, const char* socket, int record_millis, Error* error) {
    static Handler handler;
    static Warden warden;
    int signals = service_take_signals();
    raise_descriptor_limit();
    if (!handler_open(&handler, file, record_millis, error) || !warden_start(&warden, error)) {
        return false;
    }
    handler.warden = &warden;
    int listener = vm_socket_listen(socket, error);
    if (listener < 0) {
        warden_stop(&warden);
        return false;
    }
    service_log("listening on %s, with %.1f MiB of memory and %zu recorded pages", socket, in_mib(handler.source->size),
                handler.ahead->count);
    struct pollfd events[] = { { signals, POLLIN, 0 }, { listener, POLLIN, 0 } };
    while (poll(events, COUNT(events), -1) < 0 || events[0].revents == 0 || service_next_signal(signals) == SIGCHLD) {
        int connection = events[1].revents != 0 ? accept4(listener, NULL, NULL, SOCK_CLOEXEC) : -1;
        if (connection >= 0) {
            handler_add(&handler, connection);
        } else if (events[1].revents != 0) {
            service_log("cannot take another machine yet: %m");
            poll(events, 1, SHORTAGE_PAUSE_MS);
        }
    }
    unlink(socket);
    handler_stop(&handler);
    warden_stop(&warden);
    return true;
}

static bool vm_serve(Invocation* invocation, Error* error) {
    const char* file;
    const char* socket = NULL;
    int record_millis = 0;
    const Option options[] = {
        PATH_OPTION("socket", &socket, "a path"),
        { "record", optional_argument, parse_seconds, &record_millis, 0, 0, RECORD_SECONDS },
        END_OF_OPTIONS,
    };
    if (!take_options(invocation, options, error) || !take_one_operand(invocation, "a file", &file, error)) {
        return false;
    }
    if (socket == NULL) {
        return fail_as(error, ERROR_USAGE, "vm serve needs --socket PATH");
    }
    return serve_file(file, socket, record_millis, error);
}

const Command VM_SERVE_COMMAND = {
    .name = "vm serve",
    .run = vm_serve,
    .help = "  vm serve PACKED --socket PATH [--record[=10]]\n"
            "      Handle the page faults of Firecracker's clones.\n",
};
