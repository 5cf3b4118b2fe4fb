// SPDX-License-Identifier: GPL-2.0-only

// The native methods of jdk.internal.crac.CracVM.

#include "classfile/javaClasses.inline.hpp"
#include "crac/crac.hpp"
#include "crac/cracArguments.hpp"
#include "crac/cracAttach.hpp"
#include "crac/cracEndingSignals.hpp"
#include "crac/cracEngine.hpp"
#include "crac/cracEpoch.hpp"
#include "crac/cracHost.hpp"
#include "crac/cracNativeCalls.hpp"
#include "crac/cracQuiet.hpp"
#include "crac/cracRequest.hpp"
#include "crac/cracRestore.hpp"
#include "crac/cracTraining.hpp"
#include "crac/vmCheckpoint.hpp"
#include "memory/oopFactory.hpp"
#include "memory/resourceArea.hpp"
#include "oops/typeArrayOop.inline.hpp"
#include "runtime/flags/jvmFlag.hpp"
#include "runtime/interfaceSupport.inline.hpp"
#include "runtime/jniHandles.inline.hpp"
#include "runtime/vmThread.hpp"
#include "services/diagnosticArgument.hpp"
#include "services/diagnosticFramework.hpp"
#include "services/heapDumper.hpp"

static const char* as_text(jstring string) {
  return java_lang_String::as_utf8_string(JNIHandles::resolve_non_null(string));
}

static typeArrayOop as_array(jarray array) {
  return typeArrayOop(JNIHandles::resolve_non_null(array));
}

static void copy_bytes(jbyteArray from, CracMessage* to) {
  to->add_encoded((const char*)as_array(from)->base(T_BYTE), as_array(from)->length());
}

static jbyteArray to_array(const char* bytes, size_t size, TRAPS) {
  typeArrayOop array = oopFactory::new_byteArray(checked_cast<int>(size), CHECK_NULL);
  memcpy(array->base(T_BYTE), bytes, size);
  return (jbyteArray)JNIHandles::make_local(THREAD, array);
}

JVM_ENTRY(jboolean, Crac_isConfigured(JNIEnv* env, jclass))
  return CracArguments::is_configured();
JVM_END

JVM_ENTRY(jboolean, Crac_isCallbacksOnly(JNIEnv* env, jclass))
  return CracArguments::is_configured() && CracEngine::configured()->is_callbacks_only();
JVM_END

JVM_ENTRY(jboolean, Crac_keepsConnections(JNIEnv* env, jclass))
  return CracEngine::configured()->keeps_connections();
JVM_END

JVM_ENTRY(jstring, Crac_flag(JNIEnv* env, jclass, jstring name))
  ResourceMark rm(THREAD);
  const JVMFlag* flag = JVMFlag::find_declared_flag(as_text(name));
  const char* value = flag == nullptr  ? nullptr :
                      flag->is_bool()  ? BOOL_TO_STR(flag->get_bool()) :
                      flag->is_ccstr() ? flag->get_ccstr() : nullptr;
  if (value == nullptr) {
    return nullptr;
  }
  Handle string = java_lang_String::create_from_platform_dependent_str(value, CHECK_NULL);
  return (jstring)JNIHandles::make_local(THREAD, string());
JVM_END

JVM_ENTRY(jintArray, Crac_ownDescriptors(JNIEnv* env, jclass))
  CracDescriptors::Claims own;
  CracDescriptors::add_own(&own);
  const int stdio = 3;
  typeArrayOop numbers = oopFactory::new_intArray(stdio + own.length(), CHECK_NULL);
  for (int i = 0; i < numbers->length(); i++) {
    numbers->int_at_put(i, i < stdio ? i : own.at(i - stdio).fd);
  }
  return (jintArray)JNIHandles::make_local(THREAD, numbers);
JVM_END

JVM_ENTRY(void, Crac_dumpHeap(JNIEnv* env, jclass))
  HeapDumper::dump_heap();
JVM_END

JVM_ENTRY(void, Crac_logPhase(JNIEnv* env, jclass, jstring name))
  ResourceMark rm(THREAD);
  CracRestore::log_phase(as_text(name));
JVM_END

JVM_ENTRY(void, Crac_awaitMemory(JNIEnv* env, jclass))
  ThreadBlockInVM blocked(thread);
  CracHost::await_memory();
JVM_END

JVM_ENTRY(jstring, Crac_findLibraryLoad(JNIEnv* env, jclass))
  stringStream description;
  if (!CracEngine::configured()->renews_thread_ids() || !CracNativeCalls::find_library_load(&description)) {
    return nullptr;
  }
  Handle string = java_lang_String::create_from_str(description.base(), CHECK_NULL);
  return (jstring)JNIHandles::make_local(THREAD, string());
JVM_END

JVM_ENTRY(jbyteArray, Crac_givenEntropy(JNIEnv* env, jclass))
  // The allocation may meet the safepoint of another restore.
  stringStream given;
  given.print_raw(CracEpoch::given_entropy());
  return to_array(given.base(), given.size(), THREAD);
JVM_END

JVM_ENTRY(void, Crac_reportReady(JNIEnv* env, jclass))
  CracTraining::report_ready();
JVM_END

JVM_ENTRY(jbyteArray, Crac_checkpoint(JNIEnv* env, jclass, jlongArray claims, jbyteArray options, jint client))
  CracEndingSignals signals;
  CracRequest request;
  request.client = client;
  copy_bytes(options, &request.options);
  for (int i = 0; i + 3 <= as_array(claims)->length(); i += 3) {
    const jlong* claim = as_array(claims)->long_at_addr(i);
    request.descriptors.add({ (int)claim[0], (uint64_t)claim[1], (CracFate)claim[2] });
  }
  CracEpoch::prepare(CHECK_NULL);

  CracMessage result;
  if (CracEngine::for_request(request)->prepare(thread, &result)) {
    CracQuiet quiet(thread);
    VM_Checkpoint operation(&request, &result, &quiet);
    VMThread::execute(&operation);
  }
  if (result.next(CRAC_KEY_VERSION) != nullptr) {
    CracAttach::after_restore(thread);
    CracHost::after_restore();
  }

  return to_array(result.encoded(), result.size(), THREAD);
JVM_END

JVM_ENTRY(void, Crac_reply(JNIEnv* env, jclass, jint client, jboolean success, jbyteArray text))
  CracMessage bytes;
  copy_bytes(text, &bytes);
  ThreadBlockInVM blocked(thread);
  CracAttach::reply(client, success, bytes.encoded(), bytes.size());
JVM_END

JVM_ENTRY(void, Crac_execute(JNIEnv* env, jclass, jstring command))
  ResourceMark rm(THREAD);
  DCmd::parse_and_execute(DCmd_Source_Internal, tty, as_text(command), ' ', THREAD);
JVM_END

#define METHOD(name, signature) { (char*)#name, (char*)signature, CAST_FROM_FN_PTR(void*, &Crac_##name) }

static JNINativeMethod methods[] = {
  METHOD(isConfigured,     "()Z"),
  METHOD(isCallbacksOnly,  "()Z"),
  METHOD(keepsConnections, "()Z"),
  METHOD(flag,             "(Ljava/lang/String;)Ljava/lang/String;"),
  METHOD(ownDescriptors,   "()[I"),
  METHOD(dumpHeap,         "()V"),
  METHOD(logPhase,         "(Ljava/lang/String;)V"),
  METHOD(awaitMemory,      "()V"),
  METHOD(findLibraryLoad,  "()Ljava/lang/String;"),
  METHOD(givenEntropy,     "()[B"),
  METHOD(reportReady,      "()V"),
  METHOD(checkpoint,       "([J[BI)[B"),
  METHOD(reply,            "(IZ[B)V"),
  METHOD(execute,          "(Ljava/lang/String;)V"),
};

#undef METHOD

JVM_ENTRY(void, JVM_RegisterCracMethods(JNIEnv* env, jclass clazz))
  ThreadToNativeFromVM native(thread);
  const jint status = env->RegisterNatives(clazz, methods, ARRAY_SIZE(methods));
  guarantee(status == JNI_OK && !env->ExceptionCheck(), "cannot register the natives of CracVM");
JVM_END
