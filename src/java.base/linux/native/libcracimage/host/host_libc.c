/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host/host_libc.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/proc_files.h"

bool host_libc_ask(HostLibc* libc, Error* error) {
    OWNED char* home = jdk_home();
    OWNED char* program = format_text("%s/lib/" HOST_LIBC_PROGRAM, home);
    SCOPED_FD answer = raise_descriptor(memfd_create(HOST_LIBC_PROGRAM, 0), HOST_LIBC_ANSWER + 1);
    if (answer < 0) {
        return fail_system(error, "cannot run %s", program);
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, answer, HOST_LIBC_ANSWER);
    pid_t pid;
    int cause = posix_spawn(&pid, program, &actions, NULL, (char*[]){ program, NULL }, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (cause != 0) {
        errno = cause;
        return fail_system(error, "cannot run %s", program);
    }
    /* If the caller ignores SIGCHLD, this fails once the program has ended. */
    TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
    return read_at(answer, libc, sizeof(*libc), 0) || fail(error, "%s has given no answer", program);
}
