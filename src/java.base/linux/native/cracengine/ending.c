/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "cracimage.h"
#include "ending.h"

#define BIT(signal) (UINT64_C(1) << ((signal) - 1))

static pid_t watched;
static uint64_t flag_address;

void ending_watch(pid_t jvm, uint64_t flag) {
    watched = jvm;
    flag_address = flag;
}

static bool is_pending(void) {
    uint64_t pending = 0, ignored = 0;
    FILE* status = fopen(format_text("/proc/%d/status", watched), "re");
    for (char line[256]; status != NULL && fgets(line, sizeof(line), status) != NULL; ) {
        sscanf(line, "ShdPnd: %" SCNx64, &pending);
        sscanf(line, "SigIgn: %" SCNx64, &ignored);
    }
    if (status != NULL) {
        fclose(status);
    }
    return (pending & ~ignored & (BIT(SIGTERM) | BIT(SIGINT) | BIT(SIGHUP))) != 0;
}

static bool was_caught(void) {
    int signal = 0;
    int memory = open(format_text("/proc/%d/mem", watched), O_RDONLY | O_CLOEXEC);
    read_at(memory, &signal, sizeof(signal), flag_address);
    close(memory);
    return signal != 0;
}

bool ending_is_absent(void) {
    if (getppid() != watched) {
        return problem("the JVM has gone");
    }
    return (!is_pending() && !was_caught()) || problem("the JVM got a signal to end");
}
