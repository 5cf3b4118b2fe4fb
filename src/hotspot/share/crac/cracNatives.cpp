// SPDX-License-Identifier: GPL-2.0-only

// The native methods of jdk.internal.crac.CracVM.

#include "classfile/classLoaderData.hpp"
#include "classfile/javaClasses.inline.hpp"
#include "classfile/vmClasses.hpp"
#include "crac/crac.hpp"
#include "crac/cracAdapters.hpp"
#include "crac/cracArguments.hpp"
#include "crac/cracAttach.hpp"
#include "crac/cracBuild.hpp"
#include "crac/cracCache.hpp"
#include "crac/cracCompiledCode.hpp"
#include "crac/cracEndingSignals.hpp"
#include "crac/cracEngine.hpp"
#include "crac/cracEpoch.hpp"
#include "crac/cracHeapSearch.hpp"
#include "crac/cracHost.hpp"
#include "crac/cracNativeCalls.hpp"
#include "crac/cracNativeGenerators.hpp"
#include "crac/cracQuiet.hpp"
#include "crac/cracRequest.hpp"
#include "crac/cracRestore.hpp"
#include "crac/cracSeedOrigin.hpp"
#include "crac/cracThreadHold.hpp"
#include "crac/cracTraining.hpp"
#include "crac/crac_globals.hpp"
#include "crac/fullCollection.hpp"
#include "crac/vmCheckpoint.hpp"
#include "jvm_io.h"
#include "logging/log.hpp"
#include "memory/oopFactory.hpp"
#include "memory/resourceArea.hpp"
#include "oops/klass.inline.hpp"
#include "oops/objArrayOop.inline.hpp"
#include "oops/typeArrayOop.inline.hpp"
#include "prims/jvmtiAgentList.hpp"
#include "runtime/flags/jvmFlag.hpp"
#include "runtime/globals_extension.hpp"
#include "runtime/handles.inline.hpp"
#include "runtime/interfaceSupport.inline.hpp"
#include "runtime/jniHandles.inline.hpp"
#include "runtime/vframe.inline.hpp"
#include "runtime/vmThread.hpp"
#include "services/diagnosticArgument.hpp"
#include "services/diagnosticFramework.hpp"
#include "services/heapDumper.hpp"
#include "utilities/defaultStream.hpp"
#include "utilities/growableArray.hpp"

static const char* as_text(jstring string) {
  return java_lang_String::as_utf8_string(JNIHandles::resolve_non_null(string));
}

static typeArrayOop as_array(jarray array) {
  return typeArrayOop(JNIHandles::resolve_non_null(array));
}

static void copy_bytes(jbyteArray from, CracMessage* to) {
  to->add_encoded((const char*)as_array(from)->base(T_BYTE), as_array(from)->length());
}

static jbyteArray to_array(const CracMessage& bytes, TRAPS) {
  const typeArrayOop array = bytes.to_array(CHECK_NULL);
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

JVM_ENTRY(jint, Crac_toolRuns(JNIEnv* env, jclass))
  return CracBuild::tool_runs();
JVM_END

JVM_ENTRY(jboolean, Crac_hasCache(JNIEnv* env, jclass))
  return CracCache::is_on();
JVM_END

JVM_ENTRY(jbyteArray, Crac_encodedStartFields(JNIEnv* env, jclass))
  CracMessage fields;
  CracCache::describe(&fields);
  CracBuild::describe(&fields);
  return to_array(fields, THREAD);
JVM_END

JVM_ENTRY(void, Crac_endProbation(JNIEnv* env, jclass))
  CracCache::end_probation();
JVM_END

JVM_ENTRY(void, Crac_giveBack(JNIEnv* env, jclass, jstring cause))
  ResourceMark rm(THREAD);
  CracRestore::give_back(as_text(cause));
JVM_END

JVM_ENTRY(jboolean, Crac_isInitializing(JNIEnv* env, jclass))
  return thread->class_being_initialized() != nullptr;
JVM_END

JVM_ENTRY(jlong, Crac_maxAgeSeconds(JNIEnv* env, jclass))
  return (jlong)crac_parse_age(CRaCMaxAge);
JVM_END

JVM_ENTRY(void, Crac_collect(JNIEnv* env, jclass))
  FullCollection::now();
JVM_END

JVM_ENTRY(void, Crac_announce(JNIEnv* env, jclass))
  if (log_is_enabled(Info, crac)) {
    log_info(crac)("Checkpoint ...");
  } else {
    jio_fprintf(defaultStream::error_stream(), "Checkpoint ...\n");
  }
JVM_END

// The agent is on a command line, so the rules for agents that a tool brings do not apply.
JVM_ENTRY(jboolean, Crac_loadAgent(JNIEnv* env, jclass, jstring agent))
  ResourceMark rm(THREAD);
  const Handle text(THREAD, JNIHandles::resolve_non_null(agent));
  const char* const options = java_lang_String::as_platform_dependent_str(text, CHECK_false);
  JVMFlag* const flag = JVMFlag::flag_from_enum(FLAG_MEMBER_ENUM(EnableDynamicAgentLoading));
  const JVMFlag unchanged = *flag;
  const bool was_enabled = EnableDynamicAgentLoading;
  FLAG_SET_CMDLINE(EnableDynamicAgentLoading, true);
  stringStream answer;
  JvmtiAgentList::load_agent("instrument", false, options, &answer);
  EnableDynamicAgentLoading = was_enabled;
  *flag = unchanged;
  return strcmp(answer.base(), "return code: 0\n") == 0;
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

JVM_ENTRY(jboolean, Crac_isGiven(JNIEnv* env, jclass, jstring name))
  ResourceMark rm(THREAD);
  const JVMFlag* flag = JVMFlag::find_declared_flag(as_text(name));
  return flag != nullptr && !flag->is_default();
JVM_END

JVM_ENTRY(jbyteArray, Crac_encodedEarlyFields(JNIEnv* env, jclass))
  CracMessage fields;
  CracRestore::add_early_fields(&fields);
  return to_array(fields, THREAD);
JVM_END

JVM_ENTRY(jobjectArray, Crac_callers(JNIEnv* env, jclass))
  ResourceMark rm(THREAD);
  // Their frames keep them loaded.
  GrowableArray<InstanceKlass*> classes(16);
  for (vframeStream frames(thread); !frames.at_end(); frames.next()) {
    InstanceKlass* const holder = frames.method()->method_holder();
    if (classes.is_empty() || classes.last() != holder) {
      classes.append(holder);
    }
    const ClassLoaderData* const loader = holder->class_loader_data();
    const bool is_of_jdk = loader->is_boot_class_loader_data() || loader->is_platform_class_loader_data();
    if (!is_of_jdk || frames.method()->is_static_initializer()) {
      break;
    }
  }
  const objArrayOop array = oopFactory::new_objArray(vmClasses::Class_klass(), classes.length(), CHECK_NULL);
  for (int i = 0; i < classes.length(); i++) {
    array->obj_at_put(i, classes.at(i)->java_mirror());
  }
  return (jobjectArray)JNIHandles::make_local(THREAD, array);
JVM_END

JVM_ENTRY(void, Crac_settleDifferences(JNIEnv* env, jclass, jbyteArray unread))
  CracMessage fields;
  copy_bytes(unread, &fields);
  CracRestore::settle_differences(fields);
JVM_END

JVM_ENTRY(jbyteArray, Crac_givenEntropy(JNIEnv* env, jclass))
  // The allocation may meet the safepoint of another restore.
  CracMessage given;
  given.add_encoded(CracEpoch::given_entropy(), strlen(CracEpoch::given_entropy()));
  return to_array(given, THREAD);
JVM_END

JVM_ENTRY(void, Crac_reportReady(JNIEnv* env, jclass))
  CracTraining::report_ready();
JVM_END

JVM_ENTRY(jint, Crac_seedOrigin(JNIEnv* env, jclass))
  return CracSeedOrigin::of_caller(thread);
JVM_END

JVM_ENTRY(jobjectArray, Crac_findClasses(JNIEnv* env, jclass, jbyteArray watched))
  CracMessage names;
  copy_bytes(watched, &names);
  const objArrayOop classes = CracHeapSearch::classes(names, CHECK_NULL);
  return (jobjectArray)JNIHandles::make_local(THREAD, classes);
JVM_END

JVM_ENTRY(jobjectArray, Crac_findInstances(JNIEnv* env, jclass, jobjectArray classes))
  const objArrayHandle mirrors(THREAD, objArrayOop(JNIHandles::resolve_non_null(classes)));
  const objArrayOop instances = CracHeapSearch::instances(mirrors, CHECK_NULL);
  return (jobjectArray)JNIHandles::make_local(THREAD, instances);
JVM_END

JVM_ENTRY(jboolean, Crac_holdThreads(JNIEnv* env, jclass))
  return CracThreadHold::begin(thread);
JVM_END

JVM_ENTRY(void, Crac_releaseThreads(JNIEnv* env, jclass))
  CracThreadHold::end();
JVM_END

JVM_ENTRY(void, Crac_unfold(JNIEnv* env, jclass, jclass holder, jlong offset))
  Klass* const klass = java_lang_Class::as_Klass(JNIHandles::resolve_non_null(holder));
  CracCompiledCode::unfold(thread, InstanceKlass::cast(klass), checked_cast<int>(offset));
JVM_END

static void stop_the_world(CracRequest* request, Handle java_adapters, CracMessage* result, TRAPS) {
  CracNativeGenerators::find(THREAD, CracEngine::for_request(*request)->is_callbacks_only());
  CracQuiet quiet(THREAD, !request->is_clone());
  CracAdapters adapters(java_adapters);
  if (!adapters.plan(result, THREAD)) {
    return;
  }
  request->holder = java_adapters.is_null() ? nullptr : THREAD;
  VM_Checkpoint operation(request, result, &quiet);
  VMThread::execute(&operation);
  if (!result->has_outcome(CRAC_OUTCOME_RACED) && !result->has_outcome(CRAC_OUTCOME_BUSY)) {
    adapters.renew(result->has_outcome(CRAC_OUTCOME_RESTORED), THREAD);
  }
}

JVM_ENTRY(jbyteArray, Crac_checkpoint(JNIEnv* env, jclass, jlongArray claims, jbyteArray options, jint client, jobject adapters))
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
    stop_the_world(&request, Handle(THREAD, JNIHandles::resolve(adapters)), &result, THREAD);
  }
  CracEngine::for_request(request)->finish(thread, &result);
  if (HAS_PENDING_EXCEPTION) {
    return nullptr;
  }
  if (result.next(CRAC_KEY_NEW_PROCESS) != nullptr) {
    CracAttach::after_restore(thread);
    CracHost::after_restore();
  }

  return to_array(result, THREAD);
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
  METHOD(isConfigured,       "()Z"),
  METHOD(isCallbacksOnly,    "()Z"),
  METHOD(keepsConnections,   "()Z"),
  METHOD(flag,               "(Ljava/lang/String;)Ljava/lang/String;"),
  METHOD(ownDescriptors,     "()[I"),
  METHOD(toolRuns,           "()I"),
  METHOD(hasCache,           "()Z"),
  METHOD(encodedStartFields, "()[B"),
  METHOD(endProbation,       "()V"),
  METHOD(giveBack,           "(Ljava/lang/String;)V"),
  METHOD(isInitializing,     "()Z"),
  METHOD(maxAgeSeconds,      "()J"),
  METHOD(collect,            "()V"),
  METHOD(announce,           "()V"),
  METHOD(loadAgent,          "(Ljava/lang/String;)Z"),
  METHOD(dumpHeap,           "()V"),
  METHOD(logPhase,           "(Ljava/lang/String;)V"),
  METHOD(awaitMemory,        "()V"),
  METHOD(findLibraryLoad,    "()Ljava/lang/String;"),
  METHOD(isGiven,            "(Ljava/lang/String;)Z"),
  METHOD(encodedEarlyFields, "()[B"),
  METHOD(callers,            "()[Ljava/lang/Class;"),
  METHOD(settleDifferences,  "([B)V"),
  METHOD(givenEntropy,       "()[B"),
  METHOD(reportReady,        "()V"),
  METHOD(seedOrigin,         "()I"),
  METHOD(findClasses,        "([B)[Ljava/lang/Class;"),
  METHOD(findInstances,      "([Ljava/lang/Class;)[Ljava/lang/Object;"),
  METHOD(holdThreads,        "()Z"),
  METHOD(releaseThreads,     "()V"),
  METHOD(unfold,             "(Ljava/lang/Class;J)V"),
  METHOD(checkpoint,         "([J[BILjdk/internal/crac/libraries/Adapters;)[B"),
  METHOD(reply,              "(IZ[B)V"),
  METHOD(execute,            "(Ljava/lang/String;)V"),
};

#undef METHOD

JVM_ENTRY(void, JVM_RegisterCracMethods(JNIEnv* env, jclass clazz))
  ThreadToNativeFromVM native(thread);
  const jint status = env->RegisterNatives(clazz, methods, ARRAY_SIZE(methods));
  guarantee(status == JNI_OK && !env->ExceptionCheck(), "cannot register the natives of CracVM");
JVM_END
