/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "serve/private_place.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/file_systems.h"

/* A checkpoint that is under way may still add files. */
#define REMOVALS 100

_Noreturn static void remove_at_end(const char* path, int from_parent) {
    prctl(PR_SET_NAME, "crac-state");
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    setsid();
    dup2(from_parent, STDIN_FILENO);
    close_from(STDOUT_FILENO);
    char keep;
    if (read(STDIN_FILENO, &keep, 1) != 1) {
        for (int i = 0; i < REMOVALS && access(path, F_OK) == 0; i++) {
            remove_tree(path);
            usleep(i * 1000);
        }
    }
    _exit(0);
}

/* /tmp is often in memory, which sleeping is meant to free. */
static char* make_directory(void) {
    const char* parents[] = { getenv("TMPDIR"), "/var/tmp", "/tmp" };
    for (size_t i = 0; i < COUNT(parents); i++) {
        OWNED char* parent = parents[i] != NULL ? realpath(parents[i], NULL) : NULL;
        OWNED char* path = parent != NULL ? format_text("%s/jcrac-serve-XXXXXX", parent) : NULL;
        if (path != NULL && mkdtemp(path) != NULL) {
            return TAKE(path);
        }
    }
    return NULL;
}

bool private_place_make(PrivatePlace* place, Error* error) {
    place->path = make_directory();
    if (place->path == NULL) {
        return fail_system(error, "cannot keep the state in TMPDIR, /var/tmp or /tmp");
    }
    int ends[2];
    pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0) {
        fail_system(error, "cannot start a process");
        rmdir(place->path);
        return false;
    }
    if (child == 0) {
        remove_at_end(place->path, ends[0]);
    }
    close(ends[0]);
    place->remover = ends[1];
    return true;
}

void private_place_keep(PrivatePlace* place) {
    if (place->path != NULL && write(place->remover, "", 1) == 1) {
        free(TAKE(place->path));
    }
}

void private_place_end(PrivatePlace* place) {
    if (place->path != NULL) {
        remove_tree(place->path);
        free(TAKE(place->path));
    }
}
