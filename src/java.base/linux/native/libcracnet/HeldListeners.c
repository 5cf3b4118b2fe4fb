/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <unistd.h>

#include "crac_listen.h"
#include "jdk_internal_crac_fd_HeldListeners.h"
#include "jni.h"
#include "stand_in_listeners.h"

#define UNUSED __attribute__((unused))

JNIEXPORT jint JNICALL Java_jdk_internal_crac_fd_HeldListeners_putStandIn(UNUSED JNIEnv* env, UNUSED jclass cls,
                                                                          jint fd, jlong inode) {
    int real = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), stand_in = stand_in_open();
    bool is_held = stand_in >= 0 && stand_in_socket_inode(real) == (ino_t) inode && crac_listen_replace(fd, stand_in);
    close(stand_in);
    if (!is_held) {
        close(real);
        return -1;
    }
    return real;
}

JNIEXPORT void JNICALL Java_jdk_internal_crac_fd_HeldListeners_release(UNUSED JNIEnv* env, UNUSED jclass cls, jint fd,
                                                                       jint real) {
    if (fd >= 0) {
        crac_listen_replace(fd, real);
    }
    close(real);
}

JNIEXPORT void JNICALL Java_jdk_internal_crac_fd_HeldListeners_restartCalls(UNUSED JNIEnv* env, UNUSED jclass cls) {
    stand_in_restart_calls();
}
