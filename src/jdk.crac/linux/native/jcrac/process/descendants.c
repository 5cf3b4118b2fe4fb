/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "process/children.h"
#include "process/descendants.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/clock.h"
#include "util/proc_files.h"

/* For shutdown hooks. */
#define END_PATIENCE_MS 10000

static bool has(const Pids* set, pid_t pid) {
    for (size_t i = 0; i < set->count; i++) {
        if (set->pids[i] == pid) {
            return true;
        }
    }
    return false;
}

static bool is_descendant(pid_t pid) {
    while (pid > 0) {
        pid = (pid_t) proc_stat_field(pid, STAT_PARENT);
        if (pid == getpid()) {
            return true;
        }
    }
    return false;
}

Pids descendants_list(void) {
    Pids found = { 0 };
    SCOPED(DIR)* all = opendir("/proc");
    for (struct dirent* entry; all != NULL && (entry = readdir(all)) != NULL;) {
        if (is_descendant(atoi(entry->d_name))) {
            *APPEND(found.pids, found.count) = atoi(entry->d_name);
        }
    }
    return found;
}

bool descendants_reap(pid_t watched, int* status) {
    int raw;
    pid_t pid;
    while ((pid = waitpid(-1, &raw, WNOHANG)) > 0) {
        if (pid == watched) {
            *status = shell_status(raw);
        }
    }
    return pid == 0;
}

void descendants_end(void) {
    Pids asked = { 0 };
    int unused = 0;
    for (int64_t deadline = now_millis() + END_PATIENCE_MS; descendants_reap(0, &unused); usleep(10000)) {
        Pids left = descendants_list();
        for (size_t i = 0; i < left.count; i++) {
            if (now_millis() >= deadline) {
                kill(left.pids[i], SIGKILL);
            } else if (!has(&asked, left.pids[i])) {
                *APPEND(asked.pids, asked.count) = left.pids[i];
                kill(left.pids[i], SIGTERM);
            }
        }
        free(left.pids);
    }
    free(asked.pids);
}

/* Returns the child's status. A signal is passed on to it, or else it is killed and the status is the signal's. */
static int await_child(pid_t child, const sigset_t* signals, bool pass_on) {
    int status = -1;
    while (status < 0) {
        int number;
        sigwait(signals, &number);
        if (number == SIGCHLD) {
            descendants_reap(child, &status);
        } else if (pass_on) {
            kill(child, number);
        } else if (kill(child, SIGKILL) == 0) {
            return 128 + number;
        }
    }
    return status;
}

/* The keeper is not the process that the user knows, so it outlives a SIGKILL. */
int descendants_keep(int (*work)(const void* context), void (*clean_up)(const void* context), const void* context) {
    sigset_t signals, usual;
    sigemptyset(&signals);
    const int numbers[] = { SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP };
    signal(SIGCHLD, SIG_DFL);
    for (size_t i = 0; i < COUNT(numbers); i++) {
        struct sigaction action;
        /* Under nohup, a hangup is none of our business. */
        if (numbers[i] != SIGHUP || (sigaction(SIGHUP, NULL, &action) == 0 && action.sa_handler != SIG_IGN)) {
            sigaddset(&signals, numbers[i]);
        }
    }
    sigprocmask(SIG_BLOCK, &signals, &usual);
    fflush(NULL);
    pid_t keeper = fork();
    if (keeper > 0) {
        return await_child(keeper, &signals, true);
    }
    if (keeper == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        prctl(PR_SET_CHILD_SUBREAPER, 1);
    }
    pid_t worker = keeper == 0 ? fork() : -1;
    if (worker == 0) {
        prctl(PR_SET_CHILD_SUBREAPER, 1);
        sigprocmask(SIG_SETMASK, &usual, NULL);
        exit(work(context));
    }
    if (worker < 0) {
        perror("jcrac: cannot start a process");
    }
    int status = worker > 0 ? await_child(worker, &signals, false) : 1;
    descendants_end();
    clean_up(context);
    exit(status);
}
