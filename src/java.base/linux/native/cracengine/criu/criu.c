/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "criu/criu.h"
#include "criu/criu_errors.h"
#include "image/manifest.h"
#include "options.h"
#include "util/allocation.h"
#include "util/error.h"
#include "util/proc_files.h"
#include "util/strings_list.h"

static bool maps_file_that_may_grow(const Manifest* manifest) {
    for (size_t i = 0; i < manifest->opening_count; i++) {
        if (manifest->openings[i].least_size > 0) {
            return true;
        }
    }
    return false;
}

Strings criu_command(const char* action, const Options* options, const Manifest* manifest, int generation, int ranges) {
    Strings command = { 0 };
    if (options->criu_location != NULL) {
        strings_add(&command, "%s", options->criu_location);
    } else {
        strings_add(&command, "%s/lib/criu", jdk_home());
    }
    strings_add(&command, "%s", action);
    /* A CRIU that is installed on the host has its own settings and plugins; this directory has none. */
    strings_add(&command, "--no-default-config");
    strings_add(&command, "--libdir=/proc/self/ns");
    strings_add(&command, "--images-dir=/proc/self/fd/%d", generation);
    strings_add(&command, "--memory-ranges=/proc/self/fd/%d", ranges);
    /* The manifest has better fingerprints than CRIU's, and knows which CPU features are in use. */
    strings_add(&command, "--cpu-cap=none");
    strings_add(&command, "--file-validation=%s", maps_file_that_may_grow(manifest) ? "none" : "filesize");
    strings_add(&command, "--skip-file-rwx-check");
    strings_add(&command, "--file-locks");
    strings_add(&command, "-v%s", options->log_level != NULL ? options->log_level : "1");

    if (manifest->keep_pids) {
        strings_add(&command, "--shell-job");
        strings_add(&command, "--manage-cgroups=ignore");
        if (geteuid() != 0) {
            strings_add(&command, "--unprivileged");
        }
    } else {
        strings_add(&command, "--new-pids");
    }
    if (manifest->tcp_established) {
        strings_add(&command, "--tcp-established");
    }

    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        strings_add(&command, "--keep-fd=%d", fd);
    }
    strings_add(&command, "--keep-fd=%" PRIu64, manifest->channel);
    for (size_t i = 0; i < manifest->descriptor_count; i++) {
        strings_add(&command, "--keep-fd=%d", manifest->descriptors[i].fd);
    }
    return command;
}

static const char* policy_of(const Range* range, bool direct_map, bool malloc_is_written) {
    /* CRIU puts memory back into huge pages by itself, as long as it copies it. */
    if (strcmp(range->policy, "huge") == 0 || (range_is_mapped(range) && !direct_map)) {
        return "copy";
    }
    if (malloc_is_written && strcmp(range->kind, "malloc") == 0) {
        return "written";
    }
    return range->policy;
}

static int write_ranges(const Manifest* manifest, bool direct_map, bool malloc_is_written, Error* error) {
    int fd = memfd_create("ranges", 0);
    FILE* out = fd < 0 ? NULL : fdopen(dup(fd), "w");
    for (size_t i = 0; out != NULL && i < manifest->range_count; i++) {
        const Range* range = &manifest->ranges[i];
        fprintf(out, "%" PRIx64 "-%" PRIx64 " %s\n", range->start, range->end,
                policy_of(range, direct_map, malloc_is_written));
    }
    if (out == NULL || fclose(out) != 0) {
        fail_system(error, "cannot pass the memory ranges to CRIU");
        return -1;
    }
    return fd;
}

int criu_dump_ranges(const Manifest* manifest, bool malloc_is_written, Error* error) {
    return write_ranges(manifest, true, malloc_is_written, error);
}

int criu_restore_ranges(const Manifest* manifest, bool direct_map, Error* error) {
    return write_ranges(manifest, direct_map, false, error);
}

static char** finish_command(Strings* command, const Options* options) {
    char* rest = copy_text(options->args != NULL ? options->args : "");
    for (char* word; (word = strsep(&rest, " ")) != NULL;) {
        if (*word != '\0') {
            strings_add(command, "%s", word);
        }
    }
    for (size_t i = 0; options->print_command && i < command->count; i++) {
        fprintf(stderr, "%s%c", command->items[i], i + 1 < command->count ? ' ' : '\n');
    }
    return strings_to_vector(command);
}

static char* read_log(int fd) {
    off_t size = lseek(fd, 0, SEEK_END);
    char* log = size > 0 ? calloc((size_t) size + 1, 1) : NULL;
    return log != NULL && pread(fd, log, (size_t) size, 0) > 0 ? log : copy_text("");
}

bool criu_start(Criu* criu, Strings* command, const Options* options, Error* error) {
    int log_fd = memfd_create("log", MFD_CLOEXEC);
    strings_add(command, "--log-file=/proc/%d/fd/%d", getpid(), log_fd);
    char** argv = finish_command(command, options);
    if (access(argv[0], X_OK) != 0) {
        return fail_system(error, "cannot run %s", argv[0]);
    }
    /* A restored JVM takes over CRIU's stdio. Otherwise it is a place for early errors. */
    bool capture_stdio = strcmp(argv[1], "restore") != 0;

    if (log_fd < 0 || fcntl(log_fd, F_SETFL, O_APPEND) != 0) {
        return fail_system(error, "cannot run %s", argv[0]);
    }
    pid_t pid = fork();
    if (pid == 0) {
        if (capture_stdio) {
            dup2(log_fd, STDOUT_FILENO);
            dup2(log_fd, STDERR_FILENO);
            umask(077);
        }
        execv(argv[0], argv);
        dprintf(log_fd, "cannot run %s: %m\n", argv[0]);
        _exit(127);
    }
    *criu = (Criu){ argv[0], pid, log_fd };
    if (pid <= 0) {
        return fail_system(error, "cannot run %s", argv[0]);
    }
    return true;
}

bool criu_runs_after(const Criu* criu, int millis) {
    struct pollfd ended = { .fd = (int) syscall(SYS_pidfd_open, criu->pid, 0), .events = POLLIN };
    bool runs = ended.fd >= 0 && poll(&ended, 1, millis) == 0;
    close(ended.fd);
    return runs;
}

bool criu_wait(const Criu* criu, const Options* options, Error* error) {
    int status;
    if (waitpid(criu->pid, &status, 0) != criu->pid) {
        return fail_system(error, "cannot run %s", criu->program);
    }

    char* log = read_log(criu->log);
    close(criu->log);
    if (options->log_level != NULL) {
        fputs(log, stderr);
    }
    if (status != 0 && strstr(log, "Timeout reached") != NULL) {
        return fail(error,
                    "the JVM's threads could not be stopped in time; one may be waiting for a disk or a file server");
    }
    if (WIFSIGNALED(status)) {
        return fail(error, "CRIU was ended by signal %d (%s)", WTERMSIG(status), strsignal(WTERMSIG(status)));
    }
    if (WEXITSTATUS(status) != 0) {
        if (*log != '\0') {
            return criu_explain(log, error);
        }
        return fail(error, "%s exited with status %d", criu->program, WEXITSTATUS(status));
    }
    return true;
}

bool criu_run(Strings* command, const Options* options, Error* error) {
    Criu criu;
    if (!criu_start(&criu, command, options, error)) {
        return false;
    }
    return criu_wait(&criu, options, error);
}
