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

#include "command_line.h"
#include "commands.h"
#include "crac_protocol.h"
#include "cracimage.h"
#include "images/opening.h"
#include "process/children.h"
#include "process/service.h"
#include "serve/copy.h"
#include "serve/notify.h"
#include "serve/ports.h"
#include "serve/private_place.h"
#include "serve/serve_options.h"
#include "serve/state.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/strings_list.h"

#define LOOKS_PER_IDLE_TIME 10
/* While more copies could start, and while serve ends. */
#define BUSY_LOOK_MS      250
#define LEAST_BACK_OFF_MS 100
/* A copy that has run for so long ends the back-off. */
#define MOST_BACK_OFF_MS 30000
/* The longest pause between the hibernations that a stop tries. */
#define STOP_RETRY_MS 1000
/* After so many copies in a row that have not woken, clients are not kept waiting for another. */
#define MOST_FAILED_WAKES 3

typedef struct {
    int64_t millis, until;
} BackOff;

typedef struct {
    Origin origin;
    const ServeOptions* options;
    Copy copies[MAX_COPIES];
    int signals;
    int running;
    int64_t last_connection, last_full; /* the second is when no copy was spare */
    int64_t next_look;
    BackOff waking, sleeping;
    int64_t stop_deadline; /* until then, a stop tries to hibernate */
    int failed_wakes;
    bool needs_last_wake; /* a private state has not had its shutdown hooks run */
    bool must_restart, is_ending, has_lost_state;
} Server;

#define FOR_EACH_COPY(copy, server) \
    for (Copy* copy = (server)->copies; copy < (server)->copies + (server)->options->copies; copy++)

static int64_t back_off(BackOff* pause) {
    pause->millis = MIN(MAX(2 * pause->millis, LEAST_BACK_OFF_MS), MOST_BACK_OFF_MS);
    pause->until = now_millis() + pause->millis;
    return pause->millis;
}

static int64_t deadline(const Server* server, int timeouts) {
    return now_millis() + timeouts * server->options->timeout_seconds * INT64_C(1000);
}

/* A private state ends with serve, and so the application ends as it does without serve: with its shutdown hooks. */
static bool hibernates(const Server* server) {
    return server->origin.state.path != NULL && (!server->is_ending || server->options->hibernate != NULL);
}

static void wake(Server* server) {
    SCOPED(Error) error = { 0 };
    state_follow_image(&server->origin.state, server->options);
    FOR_EACH_COPY(copy, server) {
        if (copy->phase != COPY_NONE) {
            continue;
        }
        if (copy_start(copy, &server->origin, &error)) {
            copy->deadline = deadline(server, 1);
            server->running++;
            server->must_restart = false;
            server->last_full = copy->started;
        } else {
            service_log("%s; the next try is in %" PRId64 " ms", error_text(&error), back_off(&server->waking));
        }
        return;
    }
}

static void ask(const Server* server, Copy* copy, bool to_sleep) {
    CracServeAction way_to_sleep = hibernates(server) ? CRAC_SERVE_HIBERNATE : CRAC_SERVE_CLOSE;
    CracServeRequest request = {
        .action = to_sleep ? way_to_sleep : CRAC_SERVE_LOOK,
        .idle_millis = server->options->silent_millis > 0 ? server->options->silent_millis : INT32_MAX,
        .patience_millis = server->options->timeout_seconds * 1000,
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
    return now_millis() >= MAX(needed + server->options->idle_millis, server->sleeping.until);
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
        bool gives_up = server->is_ending && now >= server->stop_deadline;
        service_log("process %d could not hibernate, and %s: %s", copy->pid, gives_up ? "ends" : "stays awake",
                    answer.cause);
        back_off(&server->sleeping);
        if (server->is_ending) {
            server->sleeping.until = MIN(server->sleeping.until, now + STOP_RETRY_MS);
        }
        copy->phase = COPY_AWAKE;
        copy->last_traffic = now;
        if (gives_up) {
            end(server, copy);
        }
    } else {
        if (copy->phase == COPY_WAKING) {
            service_log("awake in %" PRId64 " ms, as process %d", now - copy->started, copy->pid);
            copy->has_woken = true;
            server->failed_wakes = 0;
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

static void report_crash(Server* server, const Copy* copy, int status, bool has_lost) {
    const State* state = &server->origin.state;
    if (now_millis() - copy->started >= MOST_BACK_OFF_MS) {
        server->waking.millis = 0;
    }
    service_log("process %d has ended with status %d%s; no copy starts for %" PRId64 " ms", copy->pid, status,
                has_lost ? ", and without hibernating" : "", back_off(&server->waking));
    if (!has_lost || !copy->has_woken || server->is_ending) {
        return;
    }
    OWNED char* earlier = format_text("the state of %ld seconds ago", time(NULL) - state->saved);
    service_log("all that it had changed in memory is lost: the next copy goes back to %s",
                state->generation != NULL ? earlier : "the image");
}

static void bury(Server* server, Copy* copy, int status) {
    State* state = &server->origin.state;
    bool was_asked = copy->phase == COPY_CLOSING || copy->phase == COPY_ENDING;
    bool is_saved = state->path != NULL && state_has_advanced(state);
    bool has_lost = hibernates(server) && !is_saved;
    if (was_asked && !has_lost) {
        service_log("asleep in %" PRId64 " ms; process %d has %s", now_millis() - copy->asked, copy->pid,
                    is_saved ? "hibernated" : "ended");
        server->waking = server->sleeping = (BackOff){ 0 };
    } else {
        report_crash(server, copy, status, has_lost);
        /* One that cannot even wake is only tried again for a client. */
        server->must_restart = status != 0 && copy->has_woken;
        server->has_lost_state = server->is_ending && has_lost && (copy->has_woken || was_asked);
    }
    /* A normal start never says that it is awake. */
    bool has_run = copy->has_woken || was_asked || now_millis() - copy->started >= MOST_BACK_OFF_MS;
    server->failed_wakes = has_run ? 0 : server->failed_wakes + 1;
    if (is_saved || copy->has_woken) {
        server->needs_last_wake = is_saved && server->options->hibernate == NULL;
    }
    copy_forget(copy);
    server->running--;
    ports_widen(&server->origin.ports);
}

/* The first process of a container also gets the orphans of others. */
static void reap(Server* server) {
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        FOR_EACH_COPY(copy, server) {
            if (copy->phase != COPY_NONE && copy->pid == pid) {
                bury(server, copy, shell_status(status));
            }
        }
    }
}

static const char* awaited_deed(const Copy* copy) {
    switch (copy->phase) {
        case COPY_WAKING:
            return "woken";
        case COPY_LOOKING:
            return "answered";
        default:
            return "fallen asleep";
    }
}

static void look(Server* server) {
    const ServeOptions* options = server->options;
    int64_t now = now_millis();
    int demand = ports_have_waiting(&server->origin.ports);
    bool is_busy = ports_had_connection() || demand > 0, is_settled = true;
    if (is_busy) {
        server->last_connection = now;
    }
    FOR_EACH_COPY(copy, server) {
        demand += copy->phase != COPY_NONE ? copy->requests : 0;
        is_settled &= copy->phase != COPY_WAKING;
        if (copy->phase == COPY_AWAKE && server->is_ending) {
            if (now >= MIN(server->sleeping.until, server->stop_deadline)) {
                ask(server, copy, true);
            }
        } else if (copy->phase == COPY_AWAKE && (!is_busy || options->copies > 1)) {
            ask(server, copy, false);
        } else if (copy->phase == COPY_DEAF && server->is_ending) {
            copy->asked = now;
            end(server, copy);
        } else if (copy->phase != COPY_NONE && copy->phase != COPY_AWAKE && copy->phase != COPY_DEAF
                   && now >= copy->deadline) {
            service_log("killing process %d, which has not %s in time; --timeout gives more", copy->pid,
                        awaited_deed(copy));
            kill(copy->pid, SIGKILL);
            copy->deadline = INT64_MAX;
        }
    }
    if (demand >= server->running) {
        server->last_full = now;
    }
    if (demand > server->running && is_settled && !server->is_ending && now >= server->waking.until) {
        wake(server);
    }
    int interval = MAX(options->idle_millis / LOOKS_PER_IDLE_TIME, 1);
    server->next_look = now + (options->copies > 1 || server->is_ending ? MIN(interval, BUSY_LOOK_MS) : interval);
}

/* While no copy runs, this waits for nothing but a connection or a signal. */
static void await_event(Server* server) {
    const Ports* ports = &server->origin.ports;
    int64_t left = (server->running > 0 ? server->next_look : server->waking.until) - now_millis();
    bool is_ready = server->running == 0 && left <= 0;
    struct pollfd events[1 + MAX_COPIES + CRAC_MAX_INHERITED] = { { server->signals, POLLIN, 0 } };
    nfds_t count = 1;
    FOR_EACH_COPY(copy, server) {
        events[count++] = (struct pollfd){ copy->phase != COPY_NONE ? copy->socket : -1, POLLIN, 0 };
    }
    for (int i = 0; is_ready && i < ports->count; i++) {
        events[count++] = (struct pollfd){ ports->fds[i], POLLIN, 0 };
    }
    poll(events, count, is_ready ? -1 : (int) MAX(left, 0));
    FOR_EACH_COPY(copy, server) {
        if (events[1 + (copy - server->copies)].revents != 0) {
            hear(server, copy);
        }
    }
    if (events[0].revents != 0 && service_next_signal(server->signals) != SIGCHLD && !server->is_ending) {
        notify("STOPPING=1");
        server->is_ending = true;
        server->stop_deadline = deadline(server, 1);
        server->sleeping = (BackOff){ 0 };
        server->next_look = 0;
    }
    reap(server);
}

static bool keeps_state(const ServeOptions* options) {
    return !options->stateless && options->copies == 1;
}

static bool check(const Image* image, const ServeOptions* options, Error* error) {
    for (char** option = options->java_options.items; *option != NULL; option++) {
        if (starts_with(*option, "-XX:CRaCRestoreFrom=")
            || (keeps_state(options) && starts_with(*option, "-XX:CRaCCheckpointTo="))) {
            return fail(error, "serve sets that option itself: %s", *option);
        }
    }
    /* It may need its key for the state alone. */
    if (options->hibernate == NULL && !check_key_is_needed(image, options->key_file, error)) {
        return false;
    }
    if (options->hibernate == NULL && guarded_file(image_manifest(image)) != NULL) {
        service_log("once a copy has changed %s, no other will start from the image; --hibernate avoids that",
                    guarded_file(image_manifest(image)));
    }
    if (image_manifest(image)->keep_pids) {
        return fail(error, "an image that keeps its pids cannot be served");
    }
    return true;
}

static bool give_up(Server* server, Error* error) {
    State* state = &server->origin.state;
    if (state->generation == NULL) {
        return fail(error, "no copy can be restored any more");
    }
    private_place_keep(&state->private);
    return fail(error, "its state cannot be woken, for the reason above, and stays in %s", state->path);
}

static bool has_work(const Server* server) {
    return server->running > 0 || !server->is_ending || server->needs_last_wake;
}

static bool is_wanted(const Server* server) {
    return server->must_restart || server->is_ending || ports_have_waiting(&server->origin.ports);
}

static bool run_copies(Server* server, Error* error) {
    while (has_work(server)) {
        if (server->running > 0 && now_millis() >= server->next_look) {
            look(server);
        } else if (server->running == 0 && server->failed_wakes >= MOST_FAILED_WAKES) {
            return give_up(server, error);
        } else if (server->running == 0 && now_millis() >= server->waking.until && is_wanted(server)) {
            server->needs_last_wake &= !server->is_ending;
            wake(server);
        }
        if (has_work(server)) {
            await_event(server);
        }
    }
    if (server->failed_wakes > 0 && server->options->hibernate == NULL && server->origin.state.generation != NULL) {
        return give_up(server, error);
    }
    if (server->has_lost_state) {
        return fail(error, "what the last copy has changed is not in %s", server->options->hibernate);
    }
    return true;
}

static bool prepare(Server* server, const Invocation* invocation, Error* error) {
    const ServeOptions* options = server->options;
    SCOPED(Image)* image = open_with_keys(options->image, NULL, options->key_file, error);
    if (image == NULL || !check_unlocked(invocation, image, error) || !leave_to_own_jdk(invocation, image, error)) {
        return false;
    }
    /* A checkpoint may replace the image meanwhile. */
    image_release_generation(image);
    notify_begin();
    server->signals = service_take_signals();
    server->origin.is_sealed = image_is_sealed(image);
    if (!check(image, options, error)) {
        return false;
    }
    if (keeps_state(options) && !state_open(&server->origin.state, image, options, error)) {
        return false;
    }
    if (!ports_open(&server->origin.ports, image_manifest(image), options->java_options.items, error)) {
        return false;
    }
    return copy_try(&server->origin, error);
}

static void Server_cleanup(Server* server) {
    State_cleanup(&server->origin.state);
}

static bool serve(Invocation* invocation, Error* error) {
    SCOPED(ServeOptions) options = { 0 };
    if (!serve_options_take(&options, invocation, error)) {
        return false;
    }
    SCOPED(Server) server = { .origin.options = &options, .options = &options };
    if (!prepare(&server, invocation, error)) {
        return false;
    }
    ports_widen(&server.origin.ports);
    service_log("listening for %s", server.origin.state.generation != NULL ? options.hibernate : options.image);
    notify("READY=1");
    return run_copies(&server, error);
}

const Command SERVE_COMMAND = {
    .name = "serve",
    .run = serve,
    .help = "  serve IMAGE [--idle 60] [--hibernate DIRECTORY | --stateless] [JAVA-OPTIONS]\n"
            "      Listen on its ports, and run a copy only while there is traffic.\n"
            "      Also: --copies 1, --close-silent SECONDS, --timeout 300.\n",
};
