/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "attach.h"
#include "clock.h"
#include "cracimage.h"
#include "server_jvm.h"

#define LISTENER_PATIENCE_MS 10000

static bool check_process(pid_t jvm) {
    struct stat status;
    if (stat(format_text("/proc/%d", jvm), &status) != 0) {
        return problem("there is no such process");
    } else if (status.st_uid != geteuid()) {
        return problem("it belongs to user %u; run this command as that user", status.st_uid);
    } else if (!is_same_file("/tmp", format_text("/proc/%d/root/tmp", jvm))) {
        return problem("it has another /tmp; run this command in its container");
    }
    return server_jvm_is_ours(jvm) || problem("it is no JVM of Thaw JDK");
}

/* One that is still starting would die of the signal. */
static bool handles_sigquit(pid_t jvm) {
    uint64_t caught = 0;
    FILE* status = fopen(format_text("/proc/%d/status", jvm), "re");
    for (char line[256]; status != NULL && fgets(line, sizeof(line), status) != NULL; ) {
        sscanf(line, "SigCgt: %" SCNx64, &caught);
    }
    if (status != NULL) {
        fclose(status);
    }
    return (caught >> (SIGQUIT - 1)) & 1;
}

static int connect_to(pid_t jvm) {
    struct sockaddr_un address = { .sun_family = AF_UNIX };
    struct ucred peer;
    snprintf(address.sun_path, sizeof(address.sun_path), "/tmp/.java_pid%d", jvm);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connect(fd, (struct sockaddr*) &address, sizeof(address)) == 0
            && getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t) { sizeof(peer) }) == 0 && peer.pid == jvm) {
        return fd;
    }
    close(fd);
    return -1;
}

/* A JVM starts its listener when it gets SIGQUIT and finds this file. */
static int start_listener(pid_t jvm) {
    const char* trigger = format_text("/tmp/.attach_pid%d", jvm);
    close(open(trigger, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600));
    int fd = -1;
    bool signalled = false;
    for (int64_t deadline = now_millis() + LISTENER_PATIENCE_MS; fd < 0 && now_millis() < deadline; fd = connect_to(jvm)) {
        signalled = signalled || (handles_sigquit(jvm) && kill(jvm, SIGQUIT) == 0);
        usleep(1000);
    }
    unlink(trigger);
    return fd;
}

bool attach_execute(pid_t jvm, const char* command) {
    if (!check_process(jvm)) {
        return false;
    }
    int fd = connect_to(jvm), status;
    if (fd < 0 && (fd = start_listener(jvm)) < 0) {
        return problem("it does not answer; it may be stopped, or run with -XX:+DisableAttachMechanism");
    }
    /* The version, the operation and its three arguments. */
    FILE* connection = allocated(fdopen(fd, "r"));
    if (dprintf(fd, "1%cjcmd%c%s%c%c%c", 0, 0, command, 0, 0, 0) < 0 || fscanf(connection, "%d ", &status) != 1) {
        return problem("it has ended without an answer");
    }
    char* text = NULL;
    ssize_t length = getdelim(&text, &(size_t) { 0 }, '\0', connection);
    fclose(connection);
    return status == 0 || problem("%.*s", length > 0 ? (int) length - 1 : 0, text);
}
