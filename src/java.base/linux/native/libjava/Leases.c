/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "crac_writers.h"
#include "jni.h"

#include "jdk_internal_crac_files_Leases.h"

#define UNUSED __attribute__((unused))

static int copyPath(JNIEnv* env, jbyteArray bytes, char path[PATH_MAX]) {
    jsize length = (*env)->GetArrayLength(env, bytes);
    if (length <= PATH_MAX) {
        (*env)->GetByteArrayRegion(env, bytes, 0, length, (jbyte*) path);
    }
    return length <= PATH_MAX;
}

static void setLock(int fd, short type, jlong offset) {
    fcntl(fd, F_OFD_SETLK, &(struct flock){ .l_type = type, .l_start = offset, .l_len = 1 });
}

JNIEXPORT jlong JNICALL Java_jdk_internal_crac_files_Leases_newFamily(UNUSED JNIEnv* env, UNUSED jclass cls) {
    uint64_t bits = (uint64_t) getpid() << 4;
    // Without entropy, two families may share a byte, and then leave files behind.
    UNUSED int status = getentropy(&bits, sizeof(bits));
    return (jlong) (bits >> 4) * 4 + 4;
}

JNIEXPORT jint JNICALL Java_jdk_internal_crac_files_Leases_take(JNIEnv* env, UNUSED jclass cls, jbyteArray directory,
                                                                jlong family) {
    char path[PATH_MAX];
    int fd = copyPath(env, directory, path) ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    setLock(fd, F_RDLCK, family);
    return fd;
}

JNIEXPORT jlong JNICALL Java_jdk_internal_crac_files_Leases_inode(UNUSED JNIEnv* env, UNUSED jclass cls, jint fd) {
    struct stat st;
    return fstat(fd, &st) == 0 ? (jlong) st.st_ino : -1;
}

JNIEXPORT void JNICALL Java_jdk_internal_crac_files_Leases_close(UNUSED JNIEnv* env, UNUSED jclass cls, jint fd) {
    close(fd);
}

// A restore takes the family's byte and then waits for the next one. So either it is seen here, or it finds the file
// gone.
JNIEXPORT jboolean JNICALL Java_jdk_internal_crac_files_Leases_removeUnlessInUse(JNIEnv* env, UNUSED jclass cls,
                                                                                 jint fd, jlong family,
                                                                                 jbyteArray bytes) {
    char path[PATH_MAX];
    struct stat st;
    struct flock other = { .l_type = F_WRLCK, .l_start = family, .l_len = 1 };
    if (!copyPath(env, bytes, path)) {
        return JNI_FALSE;
    }
    setLock(fd, F_RDLCK, family + 1);
    int inUse = fcntl(fd, F_OFD_GETLK, &other) == 0 && other.l_type != F_UNLCK;
    int done = inUse ? lstat(path, &st) == 0 : remove(path) == 0;
    setLock(fd, F_UNLCK, family + 1);
    return done ? JNI_TRUE : JNI_FALSE;
}

JNIEXPORT jboolean JNICALL Java_jdk_internal_crac_files_Leases_hasWriter(JNIEnv* env, UNUSED jclass cls,
                                                                         jbyteArray bytes) {
    char path[PATH_MAX];
    return copyPath(env, bytes, path) && crac_has_writer(path) ? JNI_TRUE : JNI_FALSE;
}
