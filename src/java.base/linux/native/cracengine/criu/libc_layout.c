/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <limits.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "criu/libc_layout.h"
#include "util/error.h"

/* glibc describes the fields of its thread structure to debuggers like this. */
typedef struct {
    uint32_t bits, count, offset;
} Field;

/* Within the structure, in every version so far. */
#define OFFSET_LIMIT 2048

bool libc_find_layout(LibcLayout* layout, Error* error) {
    *layout = (LibcLayout){ 0 };
    const Field* field = dlsym(RTLD_DEFAULT, "_thread_db_pthread_tid");
    if (field == NULL && strverscmp(gnu_get_libc_version(), "2.34") < 0) {
        /* Those versions do not export it. */
        return true;
    }
    bool plausible = field != NULL && field->bits == sizeof(pid_t) * CHAR_BIT && field->offset < OFFSET_LIMIT;
    const char* id = plausible ? (const char*) pthread_self() + field->offset : NULL;
    if (id == NULL || *(const pid_t*) id != syscall(SYS_gettid)) {
        return fail(error,
                    "this JDK cannot find where the C library (glibc %s) keeps the ids of threads, so a copy "
                    "would have stale ones",
                    gnu_get_libc_version());
    }
    *layout = (LibcLayout){ true, id - (const char*) __builtin_thread_pointer() };
    return true;
}
