/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include "jdk_internal_crac_MainMethod.h"
#include "jni.h"
#include "jni_util.h"

/* A method without parameters ignores the arguments. */
JNIEXPORT void JNICALL Java_jdk_internal_crac_MainMethod_call(JNIEnv* env, __attribute__((unused)) jclass cls,
                                                              jclass main_class, jobject constructor, jobject method,
                                                              jobjectArray arguments) {
    jmethodID main_method = (*env)->FromReflectedMethod(env, method);
    JNU_CHECK_EXCEPTION(env);
    if (constructor == NULL) {
        (*env)->CallStaticVoidMethod(env, main_class, main_method, arguments);
        return;
    }
    jmethodID initializer = (*env)->FromReflectedMethod(env, constructor);
    JNU_CHECK_EXCEPTION(env);
    jobject receiver = (*env)->NewObject(env, main_class, initializer);
    JNU_CHECK_EXCEPTION(env);
    (*env)->CallVoidMethod(env, receiver, main_method, arguments);
}
