/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/* jcrac serve: decides when a copy wakes, and when it sleeps. */

#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "children.h"
#include "clock.h"
#include "copy.h"
#include "service.h"

#define LOOKS_PER_IDLE_TIME 10
/* While more copies could start, and while serve ends. */
#define BUSY_LOOK_MS        250
#define LEAST_BACK_OFF_MS   100
/* A copy that has run for so long ends the back-off. */
#define MOST_BACK_OFF_MS    30000

typedef struct {
    int64_t millis, until;
} BackOff;

typedef struct {
    Origin origin;
    const Request* request;
    Copy copies[MAX_COPIES];
    int running;
    int64_t last_connection, last_full;     /* the second is when no copy was spare */
    int64_t next_look;
    BackOff waking, sleeping;
    bool must_restart, is_ending, has_lost_state;
} Server;

#define FOR_EACH_COPY(copy, server) \
    for (Copy* copy = (server)->copies; copy < (server)->copies + (server)->request->copies; copy++)

static int64_t back_off(BackOff* pause) {
    pause->millis = MIN(MAX(2 * pause->millis, LEAST_BACK_OFF_MS), MOST_BACK_OFF_MS);
    pause->until = now_millis() + pause->millis;
    return pause->millis;
}

static int64_t deadline(const Server* server, int timeouts) {
    return now_millis() + timeouts * server->request->timeout_seconds * INT64_C(1000);
}

static void wake(Server* server) {
    FOR_EACH_COPY(copy, server) {
        if (copy->phase != COPY_NONE) {
            continue;
        } else if (copy_start(copy, &server->origin)) {
            copy->deadline = deadline(server, 1);
            server->running++;
            server->must_restart = false;
            server->last_full = copy->started;
        } else {
            service_log("%s; the next try is in %" PRId64 " ms", problem_text(), back_off(&server->waking));
        }
        return;
    }
}

static void ask(const Server* server, Copy* copy, bool to_sleep) {
    CracServeRequest request = {
        .action = !to_sleep ? CRAC_SERVE_LOOK : server->origin.state.path != NULL ? CRAC_SERVE_HIBERNATE : CRAC_SERVE_CLOSE,
        .idle_millis = server->request->idle_millis, .patience_millis = server->request->timeout_seconds * 1000,
        .insist = server->is_ending,
    };
    send(copy->socket, &request, sizeof(request), MSG_NOSIGNAL);
    copy->phase = to_sleep ? COPY_CLOSING : COPY_LOOKING;
    copy->asked = now_millis();
    /* Its clients may take one of them. */
    copy->deadline = deadline(server, to_sleep ? 2 : 1);
}

static void end(const Server* server, Copy* copy) {
    copy->deadline = deadline(server, 1);
    kill(copy->pid, SIGTERM);
    copy->phase = COPY_ENDING;
}

static bool may_sleep(Server* server, const Copy* copy) {
    int others = 0;
    FOR_EACH_COPY(other, server) {
        others += other != copy && (other->phase == COPY_AWAKE || other->phase == COPY_LOOKING);
    }
    int64_t needed = MAX(copy->last_traffic, others > 0 ? server->last_full : server->last_connection);
    return now_millis() >= MAX(needed + server->request->idle_millis, server->sleeping.until);
}

static void hear(Server* server, Copy* copy) {
    CracServeAnswer answer;
    int64_t now = now_millis();
    if (recv(copy->socket, &answer, sizeof(answer), 0) != sizeof(answer)) {
        close(copy->socket);
        copy->socket = -1;
        copy->phase = copy->phase == COPY_CLOSING || copy->phase == COPY_ENDING ? COPY_ENDING : COPY_DEAF;
    } else if (answer.state == CRAC_SERVE_CLOSED) {
        ports_widen(&server->origin.ports);
        end(server, copy);
    } else if (answer.state == CRAC_SERVE_FAILED) {
        answer.cause[sizeof(answer.cause) - 1] = '\0';
        service_log("process %d could not hibernate, and %s: %s", copy->pid, server->is_ending ? "ends" : "stays awake", answer.cause);
        back_off(&server->sleeping);
        copy->phase = COPY_AWAKE;
        copy->last_traffic = now;
        if (server->is_ending) {
            end(server, copy);
        }
    } else {
        if (copy->phase == COPY_WAKING) {
            service_log("awake in %" PRId64 " ms, as process %d", now - copy->started, copy->pid);
        }
        bool has_looked = copy->phase == COPY_LOOKING;
        copy->phase = COPY_AWAKE;
        copy->requests = answer.requests;
        copy->last_traffic = MAX(copy->last_traffic, answer.requests > 0 ? now : now - answer.quiet_millis);
        if (server->is_ending || (has_looked && may_sleep(server, copy))) {
            ask(server, copy, true);
        }
    }
}

static void bury(Server* server, Copy* copy, int status) {
    bool hibernates = server->origin.state.path != NULL, was_asked = copy->phase == COPY_CLOSING || copy->phase == COPY_ENDING;
    bool is_saved = hibernates && state_has_advanced(&server->origin.state);
    int64_t now = now_millis();
    if (was_asked && is_saved == hibernates) {
        service_log("asleep in %" PRId64 " ms; process %d has %s", now - copy->asked, copy->pid, is_saved ? "hibernated" : "ended");
        server->waking = server->sleeping = (BackOff) { 0 };
    } else {
        server->waking.millis = now - copy->started >= MOST_BACK_OFF_MS ? 0 : server->waking.millis;
        service_log("process %d has ended with status %d%s; no copy starts for %" PRId64 " ms", copy->pid, status,
                    hibernates && !is_saved ? ", and without hibernating" : "", back_off(&server->waking));
        /* One that cannot even wake is only tried again for a client. */
        server->must_restart = status != 0 && copy->last_traffic > 0;
        server->has_lost_state = server->is_ending && hibernates && !is_saved;
    }
    copy_forget(copy);
    server->running--;
    ports_widen(&server->origin.ports);
}

/* The first process of a container also gets the orphans of others. */
static void reap(Server* server) {
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0; ) {
        FOR_EACH_COPY(copy, server) {
            if (copy->phase != COPY_NONE && copy->pid == pid) {
                bury(server, copy, shell_status(status));
            }
        }
    }
}

static void look(Server* server) {
    const Request* request = server->request;
    int64_t now = now_millis();
    int demand = ports_have_waiting(&server->origin.ports);
    bool is_busy = ports_had_connection() || demand > 0, is_settled = true;
    server->last_connection = is_busy ? now : server->last_connection;
    FOR_EACH_COPY(copy, server) {
        demand += copy->phase != COPY_NONE ? copy->requests : 0;
        is_settled &= copy->phase != COPY_WAKING;
        if (copy->phase == COPY_AWAKE && (server->is_ending || !is_busy || request->copies > 1)) {
            ask(server, copy, server->is_ending);
        } else if (copy->phase == COPY_DEAF && server->is_ending) {
            copy->asked = now;
            end(server, copy);
        } else if (copy->phase != COPY_NONE && copy->phase != COPY_AWAKE && copy->phase != COPY_DEAF && now >= copy->deadline) {
            service_log("killing process %d, which has not %s in time; --timeout gives more", copy->pid,
                        copy->phase == COPY_WAKING ? "woken" : copy->phase == COPY_LOOKING ? "answered" : "fallen asleep");
            kill(copy->pid, SIGKILL);
            copy->deadline = INT64_MAX;
        }
    }
    server->last_full = demand >= server->running ? now : server->last_full;
    if (demand > server->running && is_settled && !server->is_ending && now >= server->waking.until) {
        wake(server);
    }
    int interval = MAX(request->idle_millis / LOOKS_PER_IDLE_TIME, 1);
    server->next_look = now + (request->copies > 1 || server->is_ending ? MIN(interval, BUSY_LOOK_MS) : interval);
}

/* While no copy runs, this waits for nothing but a connection or a signal. */
static void await_event(Server* server, int signals) {
    const Ports* ports = &server->origin.ports;
    int64_t left = (server->running > 0 ? server->next_look : server->waking.until) - now_millis();
    bool is_ready = server->running == 0 && left <= 0;
    struct pollfd events[1 + MAX_COPIES + CRAC_MAX_INHERITED] = { { signals, POLLIN, 0 } };
    nfds_t count = 1;
    FOR_EACH_COPY(copy, server) {
        events[count++] = (struct pollfd) { copy->phase != COPY_NONE ? copy->socket : -1, POLLIN, 0 };
    }
    for (int i = 0; is_ready && i < ports->count; i++) {
        events[count++] = (struct pollfd) { ports->fds[i], POLLIN, 0 };
    }
    poll(events, count, is_ready ? -1 : (int) MAX(left, 0));
    FOR_EACH_COPY(copy, server) {
        if (events[1 + (copy - server->copies)].revents != 0) {
            hear(server, copy);
        }
    }
    if (events[0].revents != 0 && service_next_signal(signals) != SIGCHLD) {
        server->is_ending = true;
        server->next_look = 0;
    }
    reap(server);
}

static bool check(const Image* image, const Request* request) {
    for (char** option = request->java_options; *option != NULL; option++) {
        if (strstr(*option, "-XX:CRaCRestoreFrom=") == *option
                || (request->hibernate != NULL && strstr(*option, "-XX:CRaCCheckpointTo=") == *option)) {
            return problem("serve sets that option itself: %s", *option);
        }
    }
    if (request->hibernate == NULL && guarded_file(&image->manifest) != NULL) {
        service_log("once a copy has changed %s, no other will start; --hibernate avoids that", guarded_file(&image->manifest));
    }
    return !image->manifest.keep_pids || problem("an image that keeps its pids cannot be served");
}

bool serve(Image* image, const Request* request) {
    static Server server;
    server = (Server) { .origin = { .image = image->directory, .request = request }, .request = request };
    /* A checkpoint may replace the image meanwhile. */
    close(image->generation);
    int signals = service_take_signals();
    if (!check(image, request) || (request->hibernate != NULL && !state_open(&server.origin.state, request->hibernate, image, request))
            || !ports_open(&server.origin.ports, &image->manifest, request->java_options) || !copy_try(&server.origin)) {
        return false;
    }
    ports_widen(&server.origin.ports);
    service_log("listening for %s", server.origin.state.generation != NULL ? request->hibernate : image->directory);
    while (server.running > 0 || !server.is_ending) {
        if (server.running > 0 && now_millis() >= server.next_look) {
            look(&server);
        } else if (server.running == 0 && now_millis() >= server.waking.until
                   && (server.must_restart || ports_have_waiting(&server.origin.ports))) {
            wake(&server);
        }
        await_event(&server, signals);
    }
    return !server.has_lost_state || problem("what the last copy has changed is not in %s", request->hibernate);
}
