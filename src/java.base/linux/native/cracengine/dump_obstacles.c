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

#include "cracimage.h"
#include "dump_obstacles.h"

/* CRIU gives up when it has not stopped all threads in time. Each must run once for that, which takes long on a busy host. */
#define LEAST_FREEZE_SECONDS 30
#define THREADS_PER_SECOND   10

#define UNTRACEABLE "the JVM cannot be traced: "

/* The rest of the first line with that beginning, or nothing. */
static char* find_line(const char* path, const char* beginning) {
    FILE* file = fopen(path, "re");
    char *line = NULL, *found = NULL;
    for (size_t capacity = 0; file != NULL && found == NULL && getline(&line, &capacity, file) > 0; ) {
        found = strncmp(line, beginning, strlen(beginning)) == 0 ? line + strlen(beginning) : NULL;
    }
    if (file != NULL) {
        fclose(file);
    }
    return format_text("%.*s", found != NULL ? (int) strcspn(found, "\n") : 0, found != NULL ? found : "");
}

static void name_who_denies(const char* memory) {
    struct stat status;
    int scope = atoi(find_line("/proc/sys/kernel/yama/ptrace_scope", ""));
    const char* profile = find_line("/proc/self/attr/apparmor/current", "");
    if (scope > 1) {
        problem(UNTRACEABLE "kernel.yama.ptrace_scope is %d; set it to 1", scope);
    } else if (stat(memory, &status) == 0 && status.st_uid != geteuid()) {
        problem(UNTRACEABLE "it is not dumpable, as when its launcher has file capabilities; remove those");
    } else if (strstr(profile, "//&") != NULL) {
        problem(UNTRACEABLE "AppArmor has stacked its labels (%s), which the profile's rule for ptrace does not match; "
                "update the container runtime, or take the checkpoint under another profile", profile);
    } else if (*profile != '\0' && strcmp(profile, "unconfined") != 0) {
        problem(UNTRACEABLE "the AppArmor profile %s denies ptrace", profile);
    } else {
        problem(UNTRACEABLE "a security module, such as SELinux, denies ptrace");
    }
}

void name_dump_obstacle(pid_t jvm) {
    int* address;
    int tracer = atoi(find_line(format_text("/proc/%d/status", jvm), "TracerPid:"));
    /* No process has the id 0, so where the call is allowed, that is the answer. */
    int refusal = ptrace(PTRACE_PEEKDATA, 0, NULL, NULL) == -1 && errno != ESRCH ? errno : 0;
    /* This file takes the same right as tracing does. */
    const char* memory = format_text("/proc/%d/mem", jvm);
    int fd = open(memory, O_RDONLY | O_CLOEXEC);
    bool denied = fd < 0 && (errno == EACCES || errno == EPERM);
    close(fd);

    if (tracer != 0) {
        problem(UNTRACEABLE "the process %d, such as a debugger, traces it already", tracer);
    } else if (refusal == ENOSYS) {
        problem(UNTRACEABLE "this host has no ptrace, as when x86-64 is emulated on another CPU, such as Apple silicon; "
                "take the checkpoint on an x86-64 machine");
    } else if (refusal != 0) {
        problem(UNTRACEABLE "the seccomp profile denies ptrace; allow that call");
    } else if (denied) {
        name_who_denies(memory);
    } else if (prctl(PR_GET_TID_ADDRESS, &address, 0, 0, 0) != 0) {
        problem("this kernel cannot make an image: it lacks CONFIG_CHECKPOINT_RESTORE, or is a sandbox such as gVisor; "
                "take the checkpoint elsewhere");
    }
}

int dump_seconds_to_freeze(pid_t jvm) {
    return LEAST_FREEZE_SECONDS + atoi(find_line(format_text("/proc/%d/status", jvm), "Threads:")) / THREADS_PER_SECOND;
}

bool dump_has_no_tied_timer(const Manifest* manifest) {
    FILE* timers = manifest->keep_pids ? NULL : fopen(format_text("/proc/%" PRIu64 "/timers", manifest->pid), "re");
    if (timers == NULL) {
        return true;
    }
    int id = 0, clock;
    bool is_tied = false;
    for (char line[128]; !is_tied && fgets(line, sizeof(line), timers) != NULL; ) {
        sscanf(line, "ID: %d", &id);
        /* The number of a CPU clock is negative, and has an id in it. */
        is_tied = strstr(line, "/tid.") != NULL || (sscanf(line, "ClockID: %d", &clock) == 1 && clock < 0);
    }
    fclose(timers);
    return !is_tied || problem("the POSIX timer %d, such as a profiler makes, is tied to the id of a thread or process, "
                               "and a copy has other ids; stop it before the checkpoint", id);
}
