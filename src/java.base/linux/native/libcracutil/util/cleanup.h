/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_CLEANUP_H
#define CRAC_CLEANUP_H

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* What a variable holds is released when its scope ends. None of these changes errno. */

/* For a pointer to memory from malloc. */
#define OWNED __attribute__((cleanup(memory_cleanup)))
/* For a descriptor, which may be negative. */
#define SCOPED_FD __attribute__((cleanup(descriptor_cleanup))) int
/* For a type that has a function TYPE_cleanup: SCOPED(Error) error, or SCOPED(FILE)* in. */
#define SCOPED(type) __attribute__((cleanup(type##_cleanup))) type

/* Takes a pointer out of its variable, so that it outlives the scope. */
#define TAKE(variable) ((__typeof__(variable)) take_pointer(&(variable)))

static inline void* take_pointer(void* variable) {
    void* pointer = *(void**) variable;
    *(void**) variable = NULL;
    return pointer;
}

static inline int take_descriptor(int* variable) {
    int fd = *variable;
    *variable = -1;
    return fd;
}

static inline void memory_cleanup(void* variable) {
    int saved = errno;
    free(*(void**) variable);
    errno = saved;
}

static inline void descriptor_cleanup(const int* fd) {
    int saved = errno;
    if (*fd >= 0) {
        close(*fd);
    }
    errno = saved;
}

static inline void FILE_cleanup(FILE** file) {
    int saved = errno;
    if (*file != NULL) {
        fclose(*file);
    }
    errno = saved;
}

static inline void DIR_cleanup(DIR** directory) {
    int saved = errno;
    if (*directory != NULL) {
        closedir(*directory);
    }
    errno = saved;
}

#endif
