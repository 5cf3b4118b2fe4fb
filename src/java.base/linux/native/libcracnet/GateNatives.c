/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include "gate.h"
#include "jdk_internal_crac_Gate.h"
#include "jni.h"

#define UNUSED __attribute__((unused))

#define MAX_PORTS 128

JNIEXPORT void JNICALL Java_jdk_internal_crac_Gate_arm(UNUSED JNIEnv* env, UNUSED jclass cls) {
    gate_arm();
}

JNIEXPORT void JNICALL Java_jdk_internal_crac_Gate_awaitListener(UNUSED JNIEnv* env, UNUSED jclass cls) {
    gate_await_listener();
}

JNIEXPORT void JNICALL Java_jdk_internal_crac_Gate_decide(UNUSED JNIEnv* env, UNUSED jclass cls, jboolean holds) {
    gate_decide(holds);
}

JNIEXPORT jintArray JNICALL Java_jdk_internal_crac_Gate_ports(JNIEnv* env, UNUSED jclass cls) {
    int ports[MAX_PORTS];
    jsize count = (jsize) gate_ports(ports, MAX_PORTS);
    jintArray array = (*env)->NewIntArray(env, count);
    if (array != NULL) {
        (*env)->SetIntArrayRegion(env, array, 0, count, ports);
    }
    return array;
}

JNIEXPORT jint JNICALL Java_jdk_internal_crac_Gate_count(UNUSED JNIEnv* env, UNUSED jclass cls) {
    return (jint) gate_count();
}

JNIEXPORT jstring JNICALL Java_jdk_internal_crac_Gate_findLeak(JNIEnv* env, UNUSED jclass cls) {
    const char* leak = gate_find_leak();
    return leak != NULL ? (*env)->NewStringUTF(env, leak) : NULL;
}

JNIEXPORT void JNICALL Java_jdk_internal_crac_Gate_keepClosed(UNUSED JNIEnv* env, UNUSED jclass cls) {
    gate_keep_closed();
}

JNIEXPORT jint JNICALL Java_jdk_internal_crac_Gate_findBehind(UNUSED JNIEnv* env, UNUSED jclass cls, jint fd) {
    return gate_behind(fd);
}

JNIEXPORT jboolean JNICALL Java_jdk_internal_crac_Gate_keepsListener(UNUSED JNIEnv* env, UNUSED jclass cls, jint fd) {
    return gate_owns(fd);
}

JNIEXPORT void JNICALL Java_jdk_internal_crac_Gate_open(UNUSED JNIEnv* env, UNUSED jclass cls) {
    gate_open();
}

JNIEXPORT jboolean JNICALL Java_jdk_internal_crac_Gate_wasShutForDump(UNUSED JNIEnv* env, UNUSED jclass cls) {
    return gate_was_shut_for_dump();
}

JNIEXPORT jboolean JNICALL Java_jdk_internal_crac_Gate_hasClosed(UNUSED JNIEnv* env, UNUSED jclass cls) {
    return gate_has_closed();
}

JNIEXPORT void JNICALL Java_jdk_internal_crac_Gate_end(UNUSED JNIEnv* env, UNUSED jclass cls, jboolean is_copy) {
    gate_end(is_copy);
}
