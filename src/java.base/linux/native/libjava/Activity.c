/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "jdk_internal_crac_Activity.h"
#include "jni.h"

#define UNUSED __attribute__((unused))

/* The kernel shows a thread's state after its name, which may hold anything. */
static jboolean works(int threads, const char* id) {
    char text[NAME_MAX + sizeof("/stat")];
    snprintf(text, sizeof(text), "%s/stat", id);
    int fd = openat(threads, text, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? -1 : read(fd, text, sizeof(text) - 1);
    if (fd >= 0) {
        close(fd);
    }
    text[length > 0 ? length : 0] = '\0';
    const char* name_end = strrchr(text, ')');
    if (name_end == NULL || strstr(text, "(C1 Compiler") != NULL || strstr(text, "(C2 Compiler") != NULL) {
        return JNI_FALSE;
    }
    return strncmp(name_end, ") R", 3) == 0 || strncmp(name_end, ") D", 3) == 0;
}

JNIEXPORT jboolean JNICALL Java_jdk_internal_crac_Activity_othersWork(UNUSED JNIEnv* env, UNUSED jclass cls) {
    DIR* threads = opendir("/proc/self/task");
    if (threads == NULL) {
        return JNI_FALSE;
    }
    jboolean found = JNI_FALSE;
    for (const struct dirent* entry; !found && (entry = readdir(threads)) != NULL;) {
        if (entry->d_name[0] != '.' && atol(entry->d_name) != syscall(SYS_gettid)) {
            found = works(dirfd(threads), entry->d_name);
        }
    }
    closedir(threads);
    return found;
}
