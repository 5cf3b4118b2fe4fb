/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <unistd.h>

#include "criu/dump_obstacles.h"
#include "image/manifest.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/proc_files.h"

/* CRIU gives up when it has not stopped all threads in time. Each must run once for that, which takes long on a busy
 * host. */
#define LEAST_FREEZE_SECONDS 30
#define THREADS_PER_SECOND   10

#define UNTRACEABLE "the JVM cannot be traced: "

static void name_who_denies(const char* memory, Error* error) {
    struct stat status;
    int scope = atoi(read_line_after("/proc/sys/kernel/yama/ptrace_scope", ""));
    const char* profile = read_line_after("/proc/self/attr/apparmor/current", "");
    if (scope > 1) {
        fail(error, UNTRACEABLE "kernel.yama.ptrace_scope is %d; set it to 1", scope);
    } else if (stat(memory, &status) == 0 && status.st_uid != geteuid()) {
        fail(error, UNTRACEABLE "it is not dumpable, as when its launcher has file capabilities; remove those");
    } else if (strstr(profile, "//&") != NULL) {
        fail(error,
             UNTRACEABLE "AppArmor has stacked its labels (%s), which the profile's rule for ptrace does not match; "
                         "update the container runtime, or take the checkpoint under another profile",
             profile);
    } else if (*profile != '\0' && strcmp(profile, "unconfined") != 0) {
        fail(error, UNTRACEABLE "the AppArmor profile %s denies ptrace", profile);
    } else {
        fail(error, UNTRACEABLE "a security module, such as SELinux, denies ptrace");
    }
}

void name_dump_obstacle(pid_t jvm, Error* error) {
    int* address;
    int tracer = (int) proc_status_number(jvm, "TracerPid:", 10);
    /* No process has the id 0, so where the call is allowed, that is the answer. */
    int refusal = ptrace(PTRACE_PEEKDATA, 0, NULL, NULL) == -1 && errno != ESRCH ? errno : 0;
    /* This file takes the same right as tracing does. */
    const char* memory = format_text("/proc/%d/mem", jvm);
    int fd = open(memory, O_RDONLY | O_CLOEXEC);
    bool denied = fd < 0 && (errno == EACCES || errno == EPERM);
    close(fd);

    if (tracer != 0) {
        fail(error, UNTRACEABLE "the process %d, such as a debugger, traces it already", tracer);
    } else if (refusal == ENOSYS) {
        fail(error,
             UNTRACEABLE "this host has no ptrace, as when x86-64 is emulated on another CPU, such as Apple silicon; "
                         "take the checkpoint on an x86-64 machine");
    } else if (refusal != 0) {
        fail(error, UNTRACEABLE "the seccomp profile denies ptrace; allow that call");
    } else if (denied) {
        name_who_denies(memory, error);
    } else if (prctl(PR_GET_TID_ADDRESS, &address, 0, 0, 0) != 0) {
        fail(error,
             "this kernel cannot make an image: it lacks CONFIG_CHECKPOINT_RESTORE, or is a sandbox such as gVisor; "
             "take the checkpoint elsewhere");
    }
}

int dump_seconds_to_freeze(pid_t jvm) {
    return LEAST_FREEZE_SECONDS + (int) proc_status_number(jvm, "Threads:", 10) / THREADS_PER_SECOND;
}

bool dump_has_no_tied_timer(const Manifest* manifest, Error* error) {
    SCOPED(FILE)* timers =
        manifest->keep_pids ? NULL : fopen(format_text("/proc/%" PRIu64 "/timers", manifest->pid), "re");
    if (timers == NULL) {
        return true;
    }
    int id = 0, clock;
    bool is_tied = false;
    for (char line[128]; !is_tied && fgets(line, sizeof(line), timers) != NULL;) {
        sscanf(line, "ID: %d", &id);
        /* The number of a CPU clock is negative, and has an id in it. */
        is_tied = strstr(line, "/tid.") != NULL || (sscanf(line, "ClockID: %d", &clock) == 1 && clock < 0);
    }
    if (is_tied) {
        return fail(error,
                    "the POSIX timer %d, such as a profiler makes, is tied to the id of a thread or process, "
                    "and a copy has other ids; stop it before the checkpoint",
                    id);
    }
    return true;
}
