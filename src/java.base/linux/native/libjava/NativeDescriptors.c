// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "jni.h"
#include "jni_util.h"

#include "jdk_internal_crac_fd_NativeDescriptors.h"

#define TRAIT(name) jdk_internal_crac_fd_NativeDescriptors_##name
#define UNUSED      __attribute__((unused))

static jbyteArray newBytes(JNIEnv* env, const void* bytes, size_t length) {
    jbyteArray array = (*env)->NewByteArray(env, (jsize) length);
    if (array != NULL) {
        (*env)->SetByteArrayRegion(env, array, 0, (jsize) length, bytes);
    }
    return array;
}

JNIEXPORT jintArray JNICALL Java_jdk_internal_crac_fd_NativeDescriptors_list(JNIEnv* env, UNUSED jclass cls) {
    DIR* dir = opendir("/proc/self/fd");
    if (dir == NULL) {
        JNU_ThrowIOExceptionWithLastError(env, "opendir failed");
        return NULL;
    }
    jintArray result = NULL;
    jint* fds = NULL;
    jsize count = 0;
    jsize capacity = 0;
    struct dirent* entry;
    while (errno = 0, (entry = readdir(dir)) != NULL) {
        if (entry->d_name[0] == '.' || atoi(entry->d_name) == dirfd(dir)) {
            continue;
        }
        if (count == capacity) {
            capacity = 2 * capacity + 64;
            jint* larger = realloc(fds, (size_t) capacity * sizeof(jint));
            if (larger == NULL) {
                break;
            }
            fds = larger;
        }
        fds[count++] = atoi(entry->d_name);
    }
    if (errno != 0) {
        JNU_ThrowIOExceptionWithLastError(env, "readdir failed");
    } else if ((result = (*env)->NewIntArray(env, count)) != NULL && count > 0) {
        (*env)->SetIntArrayRegion(env, result, 0, count, fds);
    }
    free(fds);
    closedir(dir);
    return result;
}

JNIEXPORT jlong JNICALL Java_jdk_internal_crac_fd_NativeDescriptors_inode(UNUSED JNIEnv* env, UNUSED jclass cls,
                                                                          jint fd) {
    struct stat st;
    return fstat(fd, &st) == 0 ? (jlong) st.st_ino : -1;
}

static int socketOption(int fd, int name) {
    int value;
    socklen_t length = sizeof(value);
    return getsockopt(fd, SOL_SOCKET, name, &value, &length) == 0 ? value : -1;
}

static int isEstablished(int fd) {
    struct tcp_info info;
    socklen_t length = sizeof(info);
    return getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &length) == 0 && info.tcpi_state == TCP_ESTABLISHED;
}

// POLLHUP alone would also be true of a socket that was never connected.
static int isDrained(int fd) {
    struct pollfd request = { .fd = fd, .events = POLLRDHUP };
    int unread;
    return poll(&request, 1, 0) == 1 && (request.revents & POLLHUP) && (request.revents & POLLRDHUP)
           && ioctl(fd, FIONREAD, &unread) == 0 && unread == 0;
}

static jint pollTraits(int fd) {
    struct pollfd request = { .fd = fd };
    if (poll(&request, 1, 0) != 1) {
        return 0;
    }
    return (request.revents & POLLERR ? TRAIT(FAILED) : 0) | (request.revents & POLLHUP ? TRAIT(HUNG_UP) : 0);
}

static int isDebuggers(int fd) {
    void* transport = dlopen("libdt_socket.so", RTLD_LAZY | RTLD_NOLOAD);
    if (transport == NULL) {
        return 0;
    }
    int (*owns)(int) = (int (*)(int)) dlsym(transport, CRAC_DEBUGGER_SYMBOL);
    int owned = owns != NULL && owns(fd);
    dlclose(transport);
    return owned;
}

static jint socketTraits(int fd) {
    jint traits = TRAIT(SOCKET) | (socketOption(fd, SO_ACCEPTCONN) == 1 ? TRAIT(LISTENING) : 0);
    int domain = socketOption(fd, SO_DOMAIN);
    if (domain == AF_UNIX) {
        traits |= TRAIT(UNIX) | (isDrained(fd) ? TRAIT(DRAINED) : 0) | pollTraits(fd)
                  | (socketOption(fd, SO_TYPE) == SOCK_DGRAM ? TRAIT(DATAGRAM) : 0);
    } else if (domain == AF_INET || domain == AF_INET6) {
        int protocol = socketOption(fd, SO_TYPE) == SOCK_RAW ? -1 : socketOption(fd, SO_PROTOCOL);
        traits |= TRAIT(INET);
        if (protocol == IPPROTO_UDP) {
            traits |= TRAIT(UDP) | TRAIT(DATAGRAM);
        } else if (protocol == IPPROTO_TCP) {
            traits |=
                TRAIT(TCP) | (isEstablished(fd) ? TRAIT(ESTABLISHED) : 0) | (isDebuggers(fd) ? TRAIT(DEBUGGER) : 0);
        }
    }
    return traits;
}

JNIEXPORT jint JNICALL Java_jdk_internal_crac_fd_NativeDescriptors_traits(UNUSED JNIEnv* env, UNUSED jclass cls,
                                                                          jint fd) {
    struct stat st;
    int flags = fcntl(fd, F_GETFL);
    if (flags == -1 || fstat(fd, &st) != 0) {
        return 0;
    }
    // An O_PATH descriptor has the type of the file that it names, and none of its behaviour.
    if (S_ISSOCK(st.st_mode) && !(flags & O_PATH)) {
        return socketTraits(fd);
    }
    return (S_ISREG(st.st_mode) ? TRAIT(REGULAR) : 0) | (S_ISDIR(st.st_mode) ? TRAIT(DIRECTORY) : 0)
           | (S_ISFIFO(st.st_mode) ? TRAIT(FIFO) | pollTraits(fd) : 0)
           | ((flags & O_ACCMODE) == O_RDONLY ? TRAIT(READ_ONLY) : 0) | (flags & O_APPEND ? TRAIT(APPEND) : 0);
}

JNIEXPORT jbyteArray JNICALL Java_jdk_internal_crac_fd_NativeDescriptors_target(JNIEnv* env, UNUSED jclass cls,
                                                                                jint fd) {
    char link[32];
    char target[PATH_MAX];
    snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
    ssize_t length = readlink(link, target, sizeof(target));
    if (length < 0) {
        // One whose name is too long to tell is open all the same.
        return errno == ENOENT ? NULL : newBytes(env, "?", 1);
    }
    return newBytes(env, target, (size_t) length);
}

static jbyteArray newEndpoint(JNIEnv* env, in_port_t port, const void* address, size_t length) {
    char bytes[sizeof(in_port_t) + sizeof(struct in6_addr)];
    memcpy(bytes, &port, sizeof(port));
    memcpy(bytes + sizeof(port), address, length);
    return newBytes(env, bytes, sizeof(port) + length);
}

JNIEXPORT jbyteArray JNICALL Java_jdk_internal_crac_fd_NativeDescriptors_address(JNIEnv* env, UNUSED jclass cls,
                                                                                 jint fd, jboolean remote) {
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
        struct sockaddr_un local;
        struct sockaddr_storage room;
    } end;
    socklen_t length = sizeof(end);
    memset(&end, 0, sizeof(end));
    if ((remote ? getpeername(fd, &end.any, &length) : getsockname(fd, &end.any, &length)) != 0) {
        return NULL;
    }
    switch (end.any.sa_family) {
        case AF_INET:
            return newEndpoint(env, end.v4.sin_port, &end.v4.sin_addr, sizeof(end.v4.sin_addr));
        case AF_INET6:
            return newEndpoint(env, end.v6.sin6_port, &end.v6.sin6_addr, sizeof(end.v6.sin6_addr));
        case AF_UNIX:
            // An abstract name starts with a zero byte, and may hold more.
            return newBytes(env, end.local.sun_path,
                            end.local.sun_path[0] != '\0' ? strnlen(end.local.sun_path, sizeof(end.local.sun_path))
                                                          : length - offsetof(struct sockaddr_un, sun_path));
        default:
            return NULL;
    }
}

static int openStandIn(int isSocket) {
    int pair[2];
    if (!isSocket) {
        return open("/dev/null", O_RDWR | O_CLOEXEC);
    }
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) != 0) {
        return -1;
    }
    close(pair[1]);
    return pair[0];
}

JNIEXPORT void JNICALL Java_jdk_internal_crac_fd_NativeDescriptors_bury(JNIEnv* env, UNUSED jclass cls, jint fd,
                                                                        jboolean isSocket) {
    int standIn = openStandIn(isSocket);
    // The stand-in gets the very number when its user has just closed it.
    if (standIn < 0 || (standIn != fd && dup3(standIn, fd, O_CLOEXEC) < 0)) {
        JNU_ThrowIOExceptionWithLastError(env, "dup3 failed");
    }
    if (standIn >= 0) {
        close(standIn);
    }
}

JNIEXPORT jboolean JNICALL Java_jdk_internal_crac_fd_NativeDescriptors_pipe(JNIEnv* env, UNUSED jclass cls,
                                                                            jintArray ends) {
    int fds[2];
    if (pipe2(fds, O_CLOEXEC) != 0) {
        return JNI_FALSE;
    }
    (*env)->SetIntArrayRegion(env, ends, 0, 2, fds);
    return JNI_TRUE;
}
