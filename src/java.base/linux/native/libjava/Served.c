/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "jni.h"
#include "jni_util.h"
#include "jdk_internal_crac_Served.h"
#include "served_clients.h"
#include "served_listeners.h"

#define UNUSED __attribute__((unused))

#define PAUSE_MS 5
/* When serve insists, a client that asks again after each answer is not awaited for longer. */
#define STREAM_PATIENCE_MS 5000
/* And a longer pause in an answer is taken for its end. */
#define LONGEST_PAUSE_MS   1000

static void answer(int socket, CracServeState state, Clients clients, const char *cause) {
    CracServeAnswer packet = { state, clients.requests, clients.quiet_millis, "" };
    snprintf(packet.cause, sizeof(packet.cause), "%s", cause);
    send(socket, &packet, sizeof(packet), MSG_NOSIGNAL);
}

static bool is_idle(const CracServeRequest *request) {
    Clients clients = served_look_at_clients(request->patience_millis);
    return clients.requests == 0 && clients.quiet_millis >= request->idle_millis;
}

static bool close_if_idle(const CracServeRequest *request) {
    if (!is_idle(request)) {
        return false;
    } else if (served_stop_accepting() && is_idle(request)
               && served_close_idle_clients(request->patience_millis, request->idle_millis).requests == 0) {
        return true;
    }
    served_accept_again();
    return false;
}

static bool close_when_idle(const CracServeRequest *request) {
    served_stop_accepting();
    for (int waited = 0; waited < request->patience_millis; waited += PAUSE_MS) {
        Clients left = served_close_idle_clients(request->patience_millis, MIN(request->idle_millis, LONGEST_PAUSE_MS));
        if (left.requests == (waited < STREAM_PATIENCE_MS ? 0 : left.streams)) {
            break;
        }
        usleep(PAUSE_MS * 1000);
    }
    return true;
}

JNIEXPORT void JNICALL
Java_jdk_internal_crac_Served_sayAwake(UNUSED JNIEnv *env, UNUSED jclass cls, jint socket) {
    fcntl(socket, F_SETFD, FD_CLOEXEC);
    served_forget_stand_ins();
    answer(socket, CRAC_SERVE_AWAKE, (Clients) { 0 }, "");
}

JNIEXPORT jboolean JNICALL
Java_jdk_internal_crac_Served_awaitHibernation(UNUSED JNIEnv *env, UNUSED jclass cls, jint socket) {
    for (CracServeRequest request; ; ) {
        ssize_t length = recv(socket, &request, sizeof(request), 0);
        if (length < 0 && errno == EINTR) {
            continue;
        } else if (length != sizeof(request)) {
            close(socket);
            return JNI_FALSE;
        }
        bool closed = request.action != CRAC_SERVE_LOOK && (request.insist ? close_when_idle : close_if_idle)(&request);
        if (closed && request.action == CRAC_SERVE_HIBERNATE) {
            return JNI_TRUE;
        }
        answer(socket, closed ? CRAC_SERVE_CLOSED : CRAC_SERVE_AWAKE, served_look_at_clients(request.patience_millis), "");
    }
}

JNIEXPORT void JNICALL
Java_jdk_internal_crac_Served_sayFailed(JNIEnv *env, UNUSED jclass cls, jint socket, jstring cause) {
    served_accept_again();
    const char *text = JNU_GetStringPlatformChars(env, cause, NULL);
    answer(socket, CRAC_SERVE_FAILED, (Clients) { 0 }, text != NULL ? text : "");
    JNU_ReleaseStringPlatformChars(env, cause, text);
}

JNIEXPORT jint JNICALL
Java_jdk_internal_crac_Served_listenerBehind(UNUSED JNIEnv *env, UNUSED jclass cls, jint fd) {
    return served_listener_behind(fd);
}
