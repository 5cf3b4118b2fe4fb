/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "process/attach.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/proc_files.h"

#define LISTENER_PATIENCE_MS 10000

/* One that is still starting would die of the signal. */
static bool handles_sigquit(pid_t jvm) {
    return (proc_status_number(jvm, "SigCgt:", 16) >> (SIGQUIT - 1)) & 1;
}

/* What a process in another pid namespace takes for its pid. */
static int inner_pid(pid_t jvm) {
    OWNED char* status = format_text("/proc/%d/status", jvm);
    OWNED char* pids = read_line_after(status, "NSpid:");
    const char* last = strrchr(pids, '\t');
    return last != NULL ? atoi(last) : jvm;
}

static int connect_to(pid_t jvm) {
    struct sockaddr_un address = { .sun_family = AF_UNIX };
    struct ucred peer;
    snprintf(address.sun_path, sizeof(address.sun_path), "/proc/%d/root/tmp/.java_pid%d", jvm, inner_pid(jvm));
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connect(fd, (struct sockaddr*) &address, sizeof(address)) == 0
        && getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof(peer) }) == 0 && peer.pid == jvm) {
        return fd;
    }
    close(fd);
    return -1;
}

/* A JVM starts its listener when it gets SIGQUIT and finds this file. */
static int start_listener(pid_t jvm) {
    OWNED char* trigger = format_text("/proc/%d/root/tmp/.attach_pid%d", jvm, inner_pid(jvm));
    close(open(trigger, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600));
    int fd = -1;
    bool signalled = false;
    for (int64_t deadline = now_millis() + LISTENER_PATIENCE_MS; fd < 0 && now_millis() < deadline;
         fd = connect_to(jvm)) {
        if (!signalled && handles_sigquit(jvm)) {
            signalled = kill(jvm, SIGQUIT) == 0;
        }
        usleep(1000);
    }
    unlink(trigger);
    return fd;
}

char* attach_execute(pid_t jvm, const char* command, Error* error) {
    int fd = connect_to(jvm);
    if (fd < 0) {
        fd = start_listener(jvm);
    }
    if (fd < 0) {
        fail(error, "it does not answer; it may be stopped, or run with -XX:+DisableAttachMechanism");
        return NULL;
    }
    /* The version, the operation and its three arguments. The answer starts with a status. */
    SCOPED(FILE)* connection = allocated(fdopen(fd, "r"));
    int status;
    if (dprintf(fd, "1%cjcmd%c%s%c%c%c", 0, 0, command, 0, 0, 0) < 0 || fscanf(connection, "%d ", &status) != 1) {
        fail(error, "it has ended without an answer");
        return NULL;
    }
    OWNED char* text = NULL;
    ssize_t length = getdelim(&text, &(size_t){ 0 }, '\0', connection);
    if (length > 0 && text[length - 1] == '\n') {
        length--;
    }
    OWNED char* output = format_text("%.*s", (int) MAX(length, 0), length > 0 ? text : "");
    if (status != 0) {
        fail(error, "%s", output);
        return NULL;
    }
    return TAKE(output);
}
