/* SPDX-License-Identifier: GPL-2.0-only */

/* Linked into a program under test. It may get no variables, and it may end without exit handlers. */

#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>
#include <unistd.h>

static pid_t first_process;

__attribute__((constructor)) static void note_process(void) {
    first_process = getpid();
}

const char* __asan_default_options(void) {
    return "log_path=" REPORTS ":atexit=1:exitcode=0:fast_unwind_on_malloc=0:verify_asan_link_order=0";
}

void __real__exit(int status) __attribute__((noreturn));

/* A forked child has lost the other threads, and with them the pointers on their stacks. */
void __wrap__exit(int status) {
    if (getpid() == first_process) {
        __asan_print_accumulated_stats();
        __lsan_do_leak_check();
    }
    __real__exit(status);
}
