/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "jdk_internal_crac_CacheHelper.h"
#include "jni.h"
#include "util/cleanup.h"
#include "util/descriptor_passing.h"

#define UNUSED __attribute__((unused))

#define ANSWER_BYTES 4096

static int lock = -1;

static pid_t spawn(char** words, int input, int output) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    pid_t pid;
    errno = posix_spawn(&pid, words[0], &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    return errno == 0 ? pid : -1;
}

static void hear(int socket, char* answer) {
    char more[ANSWER_BYTES];
    int fd;
    for (ssize_t length; (length = receive_with_descriptor(socket, more, sizeof(more) - 1, &fd)) != 0;) {
        if (length < 0 && errno != EINTR) {
            return;
        }
        if (length > 0 && fd >= 0) {
            lock = fd;
            fcntl(lock, F_SETFD, FD_CLOEXEC);
        } else if (length > 0) {
            more[length] = '\0';
            strncat(answer, more, ANSWER_BYTES - 1 - strlen(answer));
        }
    }
}

static void run(char** words, const char* message, size_t length, char* answer) {
    int ends[2] = { -1, -1 };
    SCOPED_FD input = memfd_create("message", MFD_CLOEXEC);
    bool is_ready = input >= 0 && pwrite(input, message, length, 0) == (ssize_t) length
                    && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0;
    SCOPED_FD socket = ends[0];
    pid_t pid = is_ready ? spawn(words, input, ends[1]) : -1;
    descriptor_cleanup(&ends[1]);
    if (pid < 0) {
        snprintf(answer, ANSWER_BYTES, "cannot run %.1000s: %m", words[0]);
        return;
    }
    hear(socket, answer);
    int status = 0;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR) {
    }
    if (status != 0 && *answer == '\0') {
        snprintf(answer, ANSWER_BYTES, "%.1000s has ended early", words[0]);
    }
}

JNIEXPORT jbyteArray JNICALL Java_jdk_internal_crac_CacheHelper_run(JNIEnv* env, UNUSED jclass cls, jbyteArray command,
                                                                    jbyteArray message) {
    char answer[ANSWER_BYTES] = "";
    jbyte* text = (*env)->GetByteArrayElements(env, command, NULL);
    jbyte* fields = text != NULL ? (*env)->GetByteArrayElements(env, message, NULL) : NULL;
    if (fields == NULL) {
        return NULL;
    }
    char* words[] = { (char*) text, NULL, NULL, NULL };
    words[1] = strchr(words[0], '\0') + 1;
    words[2] = strchr(words[1], '\0') + 1;
    run(words, (const char*) fields, (size_t) (*env)->GetArrayLength(env, message), answer);
    (*env)->ReleaseByteArrayElements(env, message, fields, JNI_ABORT);
    (*env)->ReleaseByteArrayElements(env, command, text, JNI_ABORT);
    jbyteArray result = (*env)->NewByteArray(env, (jsize) strlen(answer));
    if (result != NULL) {
        (*env)->SetByteArrayRegion(env, result, 0, (jsize) strlen(answer), (const jbyte*) answer);
    }
    return result;
}

JNIEXPORT jint JNICALL Java_jdk_internal_crac_CacheHelper_lock(UNUSED JNIEnv* env, UNUSED jclass cls) {
    return lock;
}

JNIEXPORT void JNICALL Java_jdk_internal_crac_CacheHelper_unlock(UNUSED JNIEnv* env, UNUSED jclass cls) {
    SCOPED_FD old = take_descriptor(&lock);
}

JNIEXPORT void JNICALL Java_jdk_internal_crac_CacheHelper_close(UNUSED JNIEnv* env, UNUSED jclass cls, jint fd) {
    descriptor_cleanup(&fd);
}
