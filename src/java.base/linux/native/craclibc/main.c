/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/* Tells the engine about the host's C library. See host/host_libc.h. */

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <langinfo.h>
#include <limits.h>
#include <locale.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "host/host_libc.h"

/* glibc describes the fields of its thread structure to debuggers like this. */
typedef struct {
    uint32_t bits, count, offset;
} Field;

/* Within the structure, in every version so far. */
#define OFFSET_LIMIT 2048

static void find_thread_id(HostLibc* libc) {
    const Field* field = dlsym(RTLD_DEFAULT, "_thread_db_pthread_tid");
    if (field == NULL && strverscmp(libc->version, "2.34") < 0) {
        /* Those versions do not export it. */
        libc->thread_id = THREAD_ID_CLEARED_AT_EXIT;
        return;
    }
    bool plausible = field != NULL && field->bits == sizeof(pid_t) * CHAR_BIT && field->offset < OFFSET_LIMIT;
    const char* id = plausible ? (const char*) pthread_self() + field->offset : NULL;
    if (id != NULL && *(const pid_t*) id == syscall(SYS_gettid)) {
        libc->thread_id = THREAD_ID_AT_OFFSET;
        libc->thread_id_offset = (int32_t) (id - (const char*) __builtin_thread_pointer());
    }
}

static void put(char field[HOST_LIBC_TEXT_BYTES], const char* text) {
    snprintf(field, HOST_LIBC_TEXT_BYTES, "%s", text);
}

int main(void) {
    HostLibc libc = { 0 };
    put(libc.version, gnu_get_libc_version());
    find_thread_id(&libc);
    setlocale(LC_ALL, "");
    put(libc.encoding, nl_langinfo(CODESET));
    put(libc.display_locale, setlocale(LC_MESSAGES, NULL));
    put(libc.format_locale, setlocale(LC_CTYPE, NULL));
    if (write(HOST_LIBC_ANSWER, &libc, sizeof(libc)) != sizeof(libc)) {
        fprintf(stderr, "This program is run by java, for checkpoints and restores.\n");
        return 1;
    }
    return 0;
}
