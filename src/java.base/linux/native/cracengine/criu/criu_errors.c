/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <regex.h>
#include <string.h>

#include "criu/criu_errors.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"

/* What a pattern's first group matches goes between the two parts of the explanation. */
static const struct {
    const char *pattern, *before, *after;
} CAUSES[] = {
    { "The child process (.*) is running", "the child process ",
      " is running; wait for it or end it first, or use keep_pids" },
    { "Unable to interrupt task", "the JVM cannot be traced", "; a checkpoint needs ptrace on the JVM's own process" },
    { "suspending seccomp failed", "the application has installed a seccomp filter",
      ", which a copy would not have; install it after the restore" },
    { "needs to have the CAP_SYS_ADMIN", "keep_pids and tcp_established need root", "" },
    { "Can't fork for ([0-9]+): File exists", "it keeps its pids, and the id ", " is in use" },
    { "Can't chose service_fd_base", "the hard limit on open files is too low", "; raise it" },
    { "Unable to create a thread", "its threads cannot all be created",
      "; raise the limit on processes, or the cgroup's pids.max" },
    { "Can't restore 0x[0-9a-f]+ mapping with 0xf+4$|Can't map the pages image at .*: -12$|: Cannot allocate memory$",
      "there is no room for its memory", "; raise ulimit -v or vm.max_map_count, or let the kernel overcommit" },
    { "Can't open cwd", "its working directory is missing", "" },
    { "Can't open file (.*) on restore: No such file", "it needs /", ", which is missing" },
    { "Can't open file (.*) on restore: Permission denied", "it needs /", ", which this user may not open" },
    { "File (.*) has bad size", "/",
      " has changed since the checkpoint; put the old file back, or take a new checkpoint" },
    { "Can't dump file ([0-9]+) of that type", "descriptor ",
      " is of a kind that no image can hold; close it in a Resource" },
    { "Can't dump that handle", "the watches of an inotify descriptor cannot be kept",
      "; give it the action close, or close it in a Resource" },
    { "Can't dump ghost file (.*) of [0-9]+ size", "the deleted file ",
      " is larger than the engine option carry_limit allows" },
    { "Can't handle non-regular mapping on [0-9]+'s map ([0-9a-f]+)", "the JVM maps a device at 0x",
      ", which no image can hold; unmap it in a Resource" },
};

/* CRIU reports the cause first, and then each caller that gave up over it. */
static char* first_error(const char* log) {
    const char* line = strstr(log, "Error (");
    const char* place_end = line != NULL ? strstr(line, "): ") : NULL;
    const char* cause = place_end != NULL ? place_end + strlen("): ") : log;
    return format_text("%.*s", (int) strcspn(cause, "\n"), cause);
}

bool criu_explain(const char* log, Error* error) {
    OWNED char* first = first_error(log);
    for (size_t i = 0; i < COUNT(CAUSES); i++) {
        regex_t pattern;
        regmatch_t groups[2];
        if (regcomp(&pattern, CAUSES[i].pattern, REG_EXTENDED) == 0
            && regexec(&pattern, first, COUNT(groups), groups, 0) == 0) {
            int length = groups[1].rm_eo - groups[1].rm_so;
            return fail(error, "%s%.*s%s", CAUSES[i].before, length, length > 0 ? first + groups[1].rm_so : "",
                        CAUSES[i].after);
        }
    }
    return fail(error, "CRIU: %s", first);
}
