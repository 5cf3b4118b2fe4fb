/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "restore/resume.h"
#include "util/message.h"

static int connect_to_jvm(const char* path) {
    int directory = open(path, O_PATH | O_DIRECTORY);
    if (directory < 0) {
        return -1;
    }
    struct sockaddr_un address = { .sun_family = AF_UNIX };
    snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d/" CRAC_RESUME_SOCKET, directory);
    int fd = faccessat(directory, CRAC_RESUME_SOCKET, F_OK, 0) == 0 ? socket(AF_UNIX, SOCK_STREAM, 0) : -1;
    if (fd >= 0 && connect(fd, (struct sockaddr*) &address, sizeof(address)) != 0) {
        close(fd);
        fd = -1;
    }
    close(directory);
    return fd;
}

void resume_held_jvm(const char* directory, const Message* command) {
    int fd = connect_to_jvm(directory);
    if (fd < 0) {
        return;
    }
    signal(SIGPIPE, SIG_IGN);
    /* The answer is that of an attach command: a line with the status, and then text. */
    int status;
    FILE* answer = message_write(command, fd) ? fdopen(fd, "r") : NULL;
    if (answer == NULL || fscanf(answer, "%d ", &status) != 1) {
        fprintf(stderr, "Error: the JVM that is held on %s did not resume: only its user and root may resume it\n",
                directory);
        exit(1);
    }
    for (int c; status != 0 && (c = fgetc(answer)) != EOF;) {
        fputc(c, stderr);
    }
    exit(status != 0);
}
