/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "restorer/cpu.h"
#include "restorer/script.h"
#include "util/error.h"
#include "util/file_io.h"

/* As XSAVE needs it. */
#define ALIGNMENT 64

/* For the calls after a failure, and their arguments. */
#define OWN_BYTES (16 << 10)

size_t script_size(size_t calls, size_t data) {
    return PAGE_BYTES + roundup(calls * sizeof(Call) + data + OWN_BYTES, PAGE_BYTES);
}

Script script_in(char* area, size_t size) {
    return (Script){ .start = area, .size = size, .calls = (Call*) (area + PAGE_BYTES), .data = area + size };
}

static void check_room(const Script* script) {
    if ((char*) (script->calls + script->count) > script->data) {
        abort();
    }
}

static void make_call(Script* script, const Call* call) {
    const uint64_t* a = call->arguments;
    errno = 0;
    long result = syscall(call->number, a[0], a[1], a[2], a[3], a[4], a[5]);
    if (result < call->least) {
        script->failed = *call;
        script->failure = errno;
    }
}

Call* script_call(Script* script, Call call) {
    if (script->is_at_once) {
        if (script->failed.purpose == 0) {
            make_call(script, &call);
        }
        return NULL;
    }
    script->count++;
    check_room(script);
    script->calls[script->count - 1] = call;
    return &script->calls[script->count - 1];
}

void* script_keep(Script* script, const void* bytes, size_t length) {
    script->data -= roundup(length, ALIGNMENT);
    check_room(script);
    return bytes != NULL ? memcpy(script->data, bytes, length) : script->data;
}

Script script_branch(Script* script, size_t calls, size_t data) {
    size_t size = roundup(calls * sizeof(Call) + data, ALIGNMENT);
    char* area = script_keep(script, NULL, size);
    return (Script){ .start = area, .size = size, .calls = (Call*) area, .data = area + size };
}

void script_store(Script* script, void* address, int32_t value) {
    script_call(script, (Call){ NO_CALL, { (uint64_t) value }, OPTIONAL, address, FOR_STATE });
}

static char* keep_text(Script* script, const char* text) {
    return script_keep(script, text, strlen(text) + 1);
}

void script_run(Script* script, const char* program, const char* last_argument, Error* error) {
    /* The interpreter writes the purpose and the errno. */
    char* report = keep_text(script, "??");
    char* path = keep_text(script, program);
    char* words[] = { path, keep_text(script, CRAC_COMMAND_RESTORE_FAILED), report, keep_text(script, last_argument),
                      NULL };
    char** vector = script_keep(script, words, sizeof(words));
    uint64_t no_variables = ADDRESS(vector + sizeof(words) / sizeof(*words) - 1);
    const Call* on_failure = script_call(
        script, (Call){ SYS_execve, { ADDRESS(path), ADDRESS(vector), no_variables }, OPTIONAL, NULL, FOR_STATE });
    script_call(script, (Call){ SYS_exit_group, { 1 }, OPTIONAL, NULL, FOR_STATE });

    memcpy(script->start, cpu_interpreter, (size_t) (cpu_interpreter_end - cpu_interpreter));
    __builtin___clear_cache(script->start, script->start + PAGE_BYTES);
    if (mprotect(script->start, PAGE_BYTES, PROT_READ | PROT_EXEC) != 0) {
        fail_system(error, "cannot make memory executable");
        return;
    }
    ((void (*)(const Call*, const Call*, char*)) script->start)(script->calls, on_failure, report);
}

static bool explain(Purpose purpose, int cause, Error* error) {
    errno = cause;
    if (purpose == FOR_THREADS) {
        return fail(error, "its threads cannot all be created; raise the limit on processes, or the cgroup's pids.max");
    }
    if (cause == ENOMEM && purpose != FOR_CONTENT) {
        return fail(
            error,
            "there is no room for its memory; raise ulimit -v or vm.max_map_count, or let the kernel overcommit");
    }
    switch (purpose) {
        case FOR_MEMORY:
            return fail_system(error, "cannot map its memory");
        case FOR_CONTENT:
            return fail(error, "cannot read all of its memory from the image");
        case FOR_VDSO:
            return fail_system(error, "cannot move the kernel's vDSO");
        case FOR_LAYOUT:
            return fail_system(error, "its C library needs its program break back, and this kernel cannot set that");
        case FOR_KEYS:
            return fail_system(error, "cannot give it the pointer authentication that it had, which needs ptrace, "
                                      "or Linux 5.13 for an image from a CPU without it");
        default:
            return fail_system(error, "cannot give its process the state that it had");
    }
}

bool script_explain(const char* text, Error* error) {
    return explain((Purpose) text[0], text[0] != '\0' ? (unsigned char) text[1] : 0, error);
}

bool script_check(const Script* script, Error* error) {
    if (script->failed.purpose != 0) {
        return explain((Purpose) script->failed.purpose, script->failure, error);
    }
    return true;
}
