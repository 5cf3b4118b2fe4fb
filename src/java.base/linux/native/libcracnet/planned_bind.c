/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <dlfcn.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>

#include "crac_listen.h"
#include "crac_protocol.h"
#include "gate.h"
#include "imports.h"
#include "jni.h"
#include "planned_bind.h"

static const CracListen NO_PLAN;
static const CracListen* plan = &NO_PLAN;

const CracListen* listen_plan(void) {
    return plan;
}

static int planned_bind(int fd, const void* asked, unsigned length) {
    struct sockaddr_storage address = { 0 };
    if (asked == NULL || length > sizeof(address)) {
        return bind(fd, (const struct sockaddr*) asked, length);
    }
    memcpy(&address, asked, length);
    if (!crac_listen_move(plan->moves, crac_listen_port(&address), fd, &address)) {
        return -1;
    }
    if (gate_bind(fd, &address) || crac_listen_take_inherited(plan, fd, &address)) {
        return 0;
    }
    return bind(fd, (struct sockaddr*) &address, length);
}

static void inherit(CracListen* into) {
    int count = MIN(crac_listen_count_inherited(), CRAC_MAX_INHERITED);
    for (into->inherited_count = 0; into->inherited_count < count; into->inherited_count++) {
        into->inherited[into->inherited_count] = CRAC_FIRST_INHERITED + into->inherited_count;
    }
}

static void* redirect_and_look_up(void* handle, const char* name);

__attribute__((noinline)) static void redirect(void) {
    const Redirection redirections[] = {
        { "bind", (void*) planned_bind },
        { "dlsym", (void*) redirect_and_look_up },
        /* Without a gate, the list ends here. */
        { plan->may_hold_clients ? "listen" : NULL, (void*) gate_listen },
        { "connect", (void*) gate_connect },
        { "getsockname", (void*) gate_getsockname },
        { "setsockopt", (void*) gate_setsockopt },
        { NULL, NULL },
    };
    redirect_new_imports(redirections);
}

/*
 * Whoever loads a library looks a symbol up before its functions run, be that the VM or native code.
 * RTLD_NEXT depends on who calls dlsym, so that call has to be a jump, also in a build without optimization.
 */
__attribute__((optimize("O2"))) static void* redirect_and_look_up(void* handle, const char* name) {
    redirect();
    if (handle == RTLD_DEFAULT && strcmp(name, "bind") == 0) {
        return (void*) planned_bind;
    }
    return dlsym(handle, name);
}

static void obey(const CracListen* given) {
    plan = given;
    redirect();
}

/* Its name is CRAC_NET_SYMBOL. */
JNIEXPORT const CracNet crac_net = { crac_listen_find_malformed, inherit, obey, planned_bind, gate_open_after_dump };
