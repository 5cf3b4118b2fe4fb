/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "checkpoint/ending.h"
#include "util/allocation.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/proc_files.h"

#define BIT(signal) (UINT64_C(1) << ((signal) -1))

static pid_t watched;
static uint64_t flag_address;

void ending_watch(pid_t jvm, uint64_t flag) {
    watched = jvm;
    flag_address = flag;
}

static bool is_pending(void) {
    uint64_t pending = proc_status_number(watched, "ShdPnd:", 16);
    uint64_t ignored = proc_status_number(watched, "SigIgn:", 16);
    return (pending & ~ignored & (BIT(SIGTERM) | BIT(SIGINT) | BIT(SIGHUP))) != 0;
}

static bool was_caught(void) {
    int signal = 0;
    int memory = open(format_text("/proc/%d/mem", watched), O_RDONLY | O_CLOEXEC);
    read_at(memory, &signal, sizeof(signal), flag_address);
    close(memory);
    return signal != 0;
}

bool ending_is_absent(Error* error) {
    if (getppid() != watched) {
        return fail(error, "the JVM has gone");
    }
    if (is_pending() || was_caught()) {
        return fail(error, "the JVM got a signal to end");
    }
    return true;
}
