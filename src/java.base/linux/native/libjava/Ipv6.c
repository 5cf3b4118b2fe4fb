/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "jni.h"

#include "jdk_internal_crac_Ipv6.h"

JNIEXPORT jboolean JNICALL Java_jdk_internal_crac_Ipv6_isUnsupported(__attribute__((unused)) JNIEnv* env,
                                                                     __attribute__((unused)) jclass cls) {
    int fd = socket(AF_INET6, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0) {
        // A lack of descriptors or memory passes.
        return errno == EAFNOSUPPORT || errno == EPERM || errno == EACCES;
    }
    close(fd);
    return JNI_FALSE;
}
