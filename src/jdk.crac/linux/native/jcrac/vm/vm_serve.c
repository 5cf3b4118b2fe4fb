/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#include "commands.h"
#include "handler.h"
#include "service.h"
#include "vm_socket.h"

#define SHORTAGE_PAUSE_MS 1000

bool vm_serve(Image* file, const Request* request) {
    static Handler handler;
    static Warden warden;
    int signals = service_take_signals();
    raise_descriptor_limit();
    if (!handler_open(&handler, file->directory, request->record_millis) || !warden_start(&warden)) {
        return false;
    }
    handler.warden = &warden;
    int listener = vm_socket_listen(request->socket);
    if (listener < 0) {
        warden_stop(&warden);
        return false;
    }
    service_log("listening on %s, with %.1f MiB of memory and %zu recorded pages", request->socket, in_mib(handler.source->size),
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
    unlink(request->socket);
    handler_stop(&handler);
    warden_stop(&warden);
    return true;
}
