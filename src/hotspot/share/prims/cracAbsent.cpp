// SPDX-License-Identifier: GPL-2.0-only

// What the class library asks of a VM that is built without CRaC.

#include "crac/crac.hpp"
#include "jvm_crac.h"
#include "runtime/interfaceSupport.inline.hpp"
#include "utilities/macros.hpp"

#if !INCLUDE_CRAC

const CracNet* JVM_CracNet() {
  return nullptr;
}

JVM_LEAF(jboolean, Crac_no(JNIEnv* env, jclass))
  return false;
JVM_END

JVM_LEAF(jint, Crac_none(JNIEnv* env, jclass))
  return 0;
JVM_END

JVM_LEAF(jstring, Crac_noFlag(JNIEnv* env, jclass, jstring))
  return nullptr;
JVM_END

JVM_ENTRY(void, JVM_RegisterCracMethods(JNIEnv* env, jclass clazz))
  static JNINativeMethod methods[] = {
    { (char*)"isConfigured",    (char*)"()Z", CAST_FROM_FN_PTR(void*, &Crac_no) },
    { (char*)"isCallbacksOnly", (char*)"()Z", CAST_FROM_FN_PTR(void*, &Crac_no) },
    { (char*)"hasCache",        (char*)"()Z", CAST_FROM_FN_PTR(void*, &Crac_no) },
    { (char*)"toolRuns",        (char*)"()I", CAST_FROM_FN_PTR(void*, &Crac_none) },
    { (char*)"flag", (char*)"(Ljava/lang/String;)Ljava/lang/String;", CAST_FROM_FN_PTR(void*, &Crac_noFlag) },
  };
  ThreadToNativeFromVM native(thread);
  const jint status = env->RegisterNatives(clazz, methods, ARRAY_SIZE(methods));
  guarantee(status == JNI_OK && !env->ExceptionCheck(), "cannot register the natives of CracVM");
JVM_END

#endif // !INCLUDE_CRAC
