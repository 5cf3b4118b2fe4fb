/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "jdk_internal_crac_Served.h"
#include "jni.h"
#include "served_clients.h"
#include "served_listeners.h"
#include "util/clock.h"

#define UNUSED __attribute__((unused))

#define PAUSE_MS 5
/*
 * When serve insists, clients get so long to finish. Nothing tells a slow request from an idle WebSocket if the
 * application reads all the time. It is less than the 30 seconds after which Kubernetes kills.
 */
#define DRAIN_MS 20000

static void answer(int socket, CracServeState state, Clients clients, const char* cause) {
    CracServeAnswer packet = { state, clients.requests, clients.quiet_millis, "" };
    snprintf(packet.cause, sizeof(packet.cause), "%s", cause);
    send(socket, &packet, sizeof(packet), MSG_NOSIGNAL);
}

static bool is_idle(const CracServeRequest* request) {
    Clients clients = served_look_at_clients(request->patience_millis);
    return clients.open == 0 || (clients.at_work == 0 && clients.quiet_millis >= request->idle_millis);
}

static bool close_if_idle(const CracServeRequest* request) {
    if (!is_idle(request)) {
        return false;
    }
    if (served_stop_accepting() && is_idle(request)
        && served_close_idle_clients(request->patience_millis, request->idle_millis).open == 0) {
        return true;
    }
    served_accept_again();
    return false;
}

/* Closes those that have been silent for so long, until none is left or the deadline has passed. */
static Clients await_clients(const CracServeRequest* request, int silent_millis, int64_t deadline) {
    Clients left;
    while ((left = served_close_idle_clients(request->patience_millis, silent_millis)).open > 0
           && now_millis() < deadline) {
        usleep(PAUSE_MS * 1000);
    }
    return left;
}

static bool close_when_idle(const CracServeRequest* request) {
    served_stop_accepting();
    int64_t began = now_millis();
    Clients left = await_clients(request, request->idle_millis, began + MIN(DRAIN_MS, request->patience_millis));
    if (left.open > 0) {
        fprintf(stderr, "Warning: closing %d connection%s, still open %d seconds after the stop\n", left.open,
                left.open > 1 ? "s" : "", (int) ((now_millis() - began) / 1000));
        await_clients(request, 0, began + request->patience_millis);
    }
    return true;
}

JNIEXPORT void JNICALL Java_jdk_internal_crac_Served_sayAwake(UNUSED JNIEnv* env, UNUSED jclass cls, jint socket) {
    fcntl(socket, F_SETFD, FD_CLOEXEC);
    served_forget_stand_ins();
    answer(socket, CRAC_SERVE_AWAKE, (Clients){ 0 }, "");
}

JNIEXPORT jboolean JNICALL Java_jdk_internal_crac_Served_awaitHibernation(UNUSED JNIEnv* env, UNUSED jclass cls,
                                                                          jint socket) {
    for (CracServeRequest request;;) {
        ssize_t length = recv(socket, &request, sizeof(request), 0);
        if (length < 0 && errno == EINTR) {
            continue;
        }
        if (length != sizeof(request)) {
            close(socket);
            return JNI_FALSE;
        }
        bool closed = false;
        if (request.action != CRAC_SERVE_LOOK) {
            closed = request.insist ? close_when_idle(&request) : close_if_idle(&request);
        }
        if (closed && request.action == CRAC_SERVE_HIBERNATE) {
            return JNI_TRUE;
        }
        answer(socket, closed ? CRAC_SERVE_CLOSED : CRAC_SERVE_AWAKE, served_look_at_clients(request.patience_millis),
               "");
    }
}

JNIEXPORT void JNICALL Java_jdk_internal_crac_Served_sayFailed(JNIEnv* env, UNUSED jclass cls, jint socket,
                                                               jbyteArray cause) {
    served_accept_again();
    char text[sizeof(((CracServeAnswer*) NULL)->cause)] = "";
    jsize length = MIN((*env)->GetArrayLength(env, cause), (jsize) sizeof(text) - 1);
    (*env)->GetByteArrayRegion(env, cause, 0, length, (jbyte*) text);
    answer(socket, CRAC_SERVE_FAILED, (Clients){ 0 }, text);
}

JNIEXPORT jint JNICALL Java_jdk_internal_crac_Served_findListenerBehind(UNUSED JNIEnv* env, UNUSED jclass cls,
                                                                        jint fd) {
    return served_listener_behind(fd);
}
