/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/*
 * This library comes before the C library in every java process, so its bind is the
 * one that the class library and a framework's own native transport both call.
 */

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "crac_bind.h"
#include "crac_listen.h"
#include "crac_options.h"
#include "java.h"

JNIEXPORT CracListen JLI_CracListen;

JNIEXPORT bool (*JLI_CracReplaceSocket)(int fd, int other) = crac_listen_replace;

static __typeof__(bind)* next_bind;

__attribute__((constructor)) static void find_next_bind(void) {
    next_bind = (__typeof__(bind)*) dlsym(RTLD_NEXT, "bind");
}

JNIEXPORT int bind(int fd, __CONST_SOCKADDR_ARG asked, socklen_t length) {
    const CracListen* plan = &JLI_CracListen;
    struct sockaddr_storage address = { 0 };
    if (next_bind == NULL) {
        /* Another library's constructor has come first. */
        find_next_bind();
    }
    if ((plan->moves == NULL && plan->inherited_count == 0) || asked.__sockaddr__ == NULL || length > sizeof(address)) {
        return next_bind(fd, asked, length);
    }
    memcpy(&address, asked.__sockaddr__, length);
    return !crac_listen_move(plan->moves, crac_listen_port(&address), fd, &address) ? -1
         : crac_listen_take_inherited(plan, fd, &address) ? 0 : next_bind(fd, (struct sockaddr*) &address, length);
}

void CracCheckListeners(JLI_List options) {
    for (size_t i = 0; i < options->size; i++) {
        const char* rest = JLI_StrCCmp(options->elements[i], CRAC_LISTEN_OPTION) == 0
            ? options->elements[i] + strlen(CRAC_LISTEN_OPTION) : NULL;
        for (CracMove move; crac_listen_next(&rest, &move); ) {
            if (move.from < 0) {
                JLI_ReportErrorMessage("Error: -XX:CRaCListen takes entries such as 8080=9090, 8080=127.0.0.2:9090, "
                                       "8080=[::1] and 8080=shared, not '%.*s'", move.length, move.text);
                exit(1);
            }
        }
    }
}

void CracInheritListeners(JLI_List options) {
    bool wanted = CracLastOption(options, CRAC_LISTEN_OPTION) != NULL || getenv(CRAC_FALLBACK_VARIABLE) != NULL;
    for (int i = 0; wanted && i < crac_listen_count_inherited() && i < CRAC_MAX_INHERITED; i++) {
        JLI_CracListen.inherited[JLI_CracListen.inherited_count++] = CRAC_FIRST_INHERITED + i;
    }
}
