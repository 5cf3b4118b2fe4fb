/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/* jcrac vm bench: takes a machine's place, and touches the pages of a recording in their order. */

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "command_line.h"
#include "commands.h"
#include "pages/fault_server.h"
#include "util/allocation.h"
#include "util/error.h"
#include "util/file_io.h"
#include "vm/handler.h"
#include "vm/handshake.h"
#include "vm/recording.h"
#include "vm/vm_socket.h"

#ifndef UFFD_USER_MODE_ONLY
#define UFFD_USER_MODE_ONLY 1
#endif

static double now_micros(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double) now.tv_sec * 1e6 + (double) now.tv_nsec / 1e3;
}

static bool make_memory(Handshake* handshake, uint64_t size, Error* error) {
    void* memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    *APPEND(handshake->regions, handshake->count) = (Region){ (uintptr_t) memory, size, 0, PAGE_BYTES };
    handshake->faults = (int) syscall(SYS_userfaultfd, O_CLOEXEC | O_NONBLOCK | UFFD_USER_MODE_ONLY);
    if (handshake->faults < 0) {
        handshake->faults = (int) syscall(SYS_userfaultfd, O_CLOEXEC | O_NONBLOCK);
    }
    struct uffdio_register range = { .range = { (uintptr_t) memory, size }, .mode = UFFDIO_REGISTER_MODE_MISSING };
    if (memory == MAP_FAILED || handshake->faults < 0
        || ioctl(handshake->faults, UFFDIO_API, &(struct uffdio_api){ .api = UFFD_API }) != 0
        || ioctl(handshake->faults, UFFDIO_REGISTER, &range) != 0) {
        return fail_system(error, "cannot make a machine's memory with userfaultfd");
    }
    return true;
}

static int connect_to_own_handler(Handler* handler, Error* error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        fail_system(error, "cannot make a socket");
        return -1;
    }
    /* A handler in this process would kill it as it exits. */
    pid_t child = fork();
    if (child == 0) {
        handler->is_quiet = true;
        close(ends[0]);
        handler_add(handler, dup(ends[1]));
        poll(&(struct pollfd){ .fd = ends[1], .events = POLLRDHUP }, 1, -1);
        _exit(0);
    }
    close(ends[1]);
    if (child <= 0) {
        fail_system(error, "cannot start a process");
        return -1;
    }
    return ends[0];
}

static int ascending(const void* first, const void* second) {
    return (*(const double*) first > *(const double*) second) - (*(const double*) first < *(const double*) second);
}

static void report(double* waits, size_t count, double micros, bool json) {
    qsort(waits, count, sizeof(*waits), ascending);
    double mib = in_mib(count * PAGE_BYTES);
    printf(json ? "{\"pages\": %zu, \"millis\": %.3f, \"mibPerSecond\": %.1f, "
                  "\"latencyMicros\": {\"median\": %.1f, \"p90\": %.1f, \"p99\": %.1f, \"max\": %.1f}}\n"
                : "Replayed %zu pages in %.1f ms: %.1f MiB/s\n"
                  "The wait for a page, in microseconds: median %.1f, 90%% %.1f, 99%% %.1f, longest %.1f\n",
           count, micros / 1e3, mib / micros * 1e6, waits[count / 2], waits[count * 9 / 10], waits[count * 99 / 100],
           waits[count - 1]);
}

static bool replay(const char* file, const char* socket, bool json, Error* error) {
    static Handler handler;
    Handshake handshake = { 0 };
    if (!handler_open(&handler, file, 0, error)) {
        return false;
    }
    const Recording* recording = handler.ahead;
    if (recording->count == 0) {
        return fail(error, "it has no recording; make one with jcrac vm serve --record");
    }
    int connection = socket != NULL ? vm_socket_connect(socket, error) : connect_to_own_handler(&handler, error);
    if (connection < 0 || !make_memory(&handshake, handler.source->size - handler.source->size % PAGE_BYTES, error)) {
        return false;
    }
    double *waits = allocate(recording->count * sizeof(*waits)), began = now_micros(), last = began;
    if (!handshake_send(&handshake, connection, error)) {
        return false;
    }
    for (size_t i = 0; i < recording->count; i++) {
        (void) *(volatile char*) (uintptr_t) (handshake.regions->base + recording->pages[i] * (uint64_t) PAGE_BYTES);
        waits[i] = now_micros() - last;
        last += waits[i];
    }
    report(waits, recording->count, last - began, json);
    return true;
}

static bool vm_bench(Invocation* invocation, Error* error) {
    const char* file;
    const char* socket = NULL;
    bool json = false;
    const Option options[] = { PATH_OPTION("socket", &socket, "a path"), SWITCH_OPTION("json", &json), END_OF_OPTIONS };
    if (!take_options(invocation, options, error)) {
        return false;
    }
    if (!take_one_operand(invocation, "a file", &file, error)) {
        return false;
    }
    return replay(file, socket, json, error);
}

const Command VM_BENCH_COMMAND = {
    .name = "vm bench",
    .run = vm_bench,
    .help = "  vm bench [--socket PATH] [--json] PACKED\n"
            "      Replay the recorded faults, and print the rate and the latencies.\n",
};
