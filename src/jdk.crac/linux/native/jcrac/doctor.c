/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "command_line.h"
#include "commands.h"
#include "crac_madvise.h"
#include "host/host_check.h"
#include "platform/laziness.h"
#include "process/children.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/file_systems.h"

#define CHECKPOINTED 137

static void report(const char* what, bool available, const char* advice) {
    printf("%-34s %s%s\n", what, available ? "yes" : "no: ", available ? "" : advice);
}

/* The first line that does not merely announce a step with three dots, or nothing. */
static char* first_line(int fd) {
    char text[1024] = "";
    char* line = pread(fd, text, sizeof(text) - 1, 0) > 0 ? strtok(text, "\n") : NULL;
    close(fd);
    while (line != NULL && fnmatch("* ...", line, 0) == 0) {
        line = strtok(NULL, "\n");
    }
    return copy_text(line != NULL ? line : "");
}

static char* setting(const char* path) {
    return first_line(open(path, O_RDONLY));
}

/* The error is the first thing that java says. */
static bool run_java(char* option, bool with_main, int expected, Error* error) {
    char* command[] = { java_path(), option, with_main ? "-m" : NULL, "jdk.crac/jdk.crac.internal.Trial", NULL };
    int output = memfd_create("output", MFD_CLOEXEC), status;
    pid_t pid = child_start(command, output, error);
    if (pid < 0 || !child_ended(pid, true, &status)) {
        return false;
    }
    char* said = first_line(output);
    if (status == expected) {
        return true;
    }
    if (*said == '\0') {
        return fail(error, "java ended with status %d", status);
    }
    return fail(error, "%s", said);
}

static bool try_it(const char* image) {
    SCOPED(Error) error = { 0 };
    /* The trial is of the host, not of the options that an application is given. */
    unsetenv("JAVA_TOOL_OPTIONS");
    unsetenv("JDK_JAVA_OPTIONS");
    unsetenv("_JAVA_OPTIONS");
    bool written = run_java(format_text("-XX:CRaCCheckpointTo=%s", image), true, CHECKPOINTED, &error);
    report("Checkpoint", written, error_text(&error));
    if (!host_check_address_space(&error)) {
        report("Restore", false, error_text(&error));
        return false;
    }
    if (!written) {
        printf("%-34s not tried, for want of an image. It needs no ptrace\n", "Restore");
        return false;
    }
    bool restored = run_java(format_text("-XX:CRaCRestoreFrom=%s", image), false, 0, &error);
    report("Restore", restored, error_text(&error));
    return restored;
}

static bool keeps_holes(const char* folder) {
    struct stat status;
    int fd = open(format_text("%s/holes", folder), O_WRONLY | O_CREAT, 0600);
    return write_at(fd, "x", 1, 8 << 20) && fsync(fd) == 0 && fstat(fd, &status) == 0 && close(fd) == 0
           && status.st_blocks * 512 < status.st_size;
}

static void report_fast_paths(const char* folder) {
    SCOPED(Error) error = { 0 };
    struct statvfs mount;
    report("jcmd and jps", access("/tmp", W_OK) == 0,
           "mount something writable on /tmp, or checkpoint through the API");
    report("A copy's command line in ps", host_can_set_memory_layout(), "this kernel or sandbox lacks PR_SET_MM_MAP");
    report("Mapping compiled code", statvfs(folder, &mount) == 0 && !(mount.f_flag & ST_NOEXEC),
           "it is read instead; keep images on a mount without noexec");
    report("Zero pages take no space", keeps_holes(folder), "this file system has no holes; use jcrac pack");
    report("Faulting in a trained image", madvise(NULL, 0, MADV_POPULATE_READ) == 0,
           "it is only read ahead; that needs Linux 5.14");

    Laziness laziness = probe_laziness(&error);
    report("Lazy unpacking", laziness != LAZY_NOTHING,
           format_text("%s; all is unpacked first, on all cores. It needs Linux 5.11, a seccomp profile that allows "
                       "userfaultfd, and small pages for shared memory",
                       error_text(&error)));
    report("Lazy unpacking of the heap too", laziness == LAZY_ALL_FAULTS,
           "that also needs vm.unprivileged_userfaultfd=1 or CAP_SYS_PTRACE");

    const char* huge_pages = setting("/sys/kernel/mm/transparent_hugepage/enabled");
    report("Huge pages", *huge_pages != '\0' && strstr(huge_pages, "[never]") == NULL,
           "write madvise to /sys/kernel/mm/transparent_hugepage/enabled");
    report("Merging pages (CRaCMergePages)", atoi(setting("/sys/kernel/mm/ksm/run")) == 1,
           "write 1 to /sys/kernel/mm/ksm/run");
}

static bool doctor(Invocation* invocation, Error* error) {
    const char* place;
    if (!take_options(invocation, NULL, error) || !take_optional_directory(invocation, &place, error)) {
        return false;
    }
    if (place == NULL) {
        place = getenv("TMPDIR") != NULL ? getenv("TMPDIR") : "/tmp";
        invocation->subject = place;
    }
    int directory = open(place, O_PATH | O_DIRECTORY | O_CLOEXEC);
    char folder[] = "jcrac-XXXXXX";
    /* From inside, because CRaCCheckpointTo would expand a percent sign in the path. */
    if (directory < 0 || fchdir(directory) != 0 || mkdtemp(folder) == NULL) {
        return fail_system(error, "cannot write to the directory; name one where images are to go");
    }
    bool works = try_it(folder);
    report_fast_paths(folder);
    remove_tree(folder);
    if (!works) {
        return fail(error, "this user cannot checkpoint and restore here");
    }
    return true;
}

const Command DOCTOR_COMMAND = {
    .name = "doctor",
    .run = doctor,
    .help = "  doctor [DIRECTORY]\n"
            "      Try a checkpoint and a restore there, and list the fast paths of this host.\n",
};
