// SPDX-License-Identifier: GPL-2.0-only

#include "classfile/javaClasses.inline.hpp"
#include "classfile/symbolTable.hpp"
#include "classfile/systemDictionary.hpp"
#include "classfile/vmSymbols.hpp"
#include "crac/crac.hpp"
#include "crac/cracAttach.hpp"
#include "crac/cracDCmds.hpp"
#include "crac/cracEngine.hpp"
#include "crac/cracHost.hpp"
#include "crac/cracMessage.hpp"
#include "crac/cracNativeCalls.hpp"
#include "crac/unusedMemoryOperation.hpp"
#include "memory/resourceArea.hpp"
#include "runtime/handles.inline.hpp"
#include "runtime/javaCalls.hpp"
#include "runtime/os.hpp"
#include "runtime/threadSMR.hpp"
#include "runtime/vmThread.hpp"

void Crac::register_dcmds() {
  const uint32_t everywhere = DCmd_Source_Internal | DCmd_Source_AttachAPI | DCmd_Source_MBean;
  DCmdFactory::register_DCmdFactory(new DCmdFactoryImpl<CheckpointDCmd>(everywhere, true, false));
  DCmdFactory::register_DCmdFactory(new DCmdFactoryImpl<RestoreDCmd>(DCmd_Source_AttachAPI, true, false));
  DCmdFactory::register_DCmdFactory(new DCmdFactoryImpl<ZeroUnusedMemoryDCmd>(everywhere, true, false));
  DCmdFactory::register_DCmdFactory(new DCmdFactoryImpl<CompilerTimeDCmd>(DCmd_Source_AttachAPI, true, true /* hidden */));
}

CheckpointDCmd::CheckpointDCmd(outputStream* output, bool heap) :
  DCmdWithParser(output, heap),
  _dry_run("dry_run", "List the obstacles and the size of the image, and write nothing", "BOOLEAN", false, "false"),
  _mode("mode", "'engine' for what CRaCEngine selects, or 'callbacks' to take no image "
        "and hold the JVM until JDK.restore", "STRING", false, "engine"),
  _timeout("timeout", "Seconds after which a held JVM resumes by itself; 0 for never", "INT", false, "0"),
  _resume("resume", "'auto' for a held JVM that resumes by itself in each clone of its machine, or 'manual'",
          "STRING", false, "manual"),
  _resources("resources", "'strict' or 'auto', in place of CRaCResources", "STRING", false),
  _policy("policy", "A policy file, in place of the one that jdk.crac.resource-policies names", "STRING", false),
  _labels("labels", "Labels to store with the image, as NAME=VALUE,...", "STRING", false),
  _metrics("metrics", "Numbers to store with the image, as NAME=NUMBER,...", "STRING", false),
  _clone("clone", "For jcrac clone: write an image to this directory, without waiting for the disk, and go on", "STRING", false) {
  _dcmdparser.add_dcmd_option(&_dry_run);
  _dcmdparser.add_dcmd_option(&_mode);
  _dcmdparser.add_dcmd_option(&_timeout);
  _dcmdparser.add_dcmd_option(&_resume);
  _dcmdparser.add_dcmd_option(&_resources);
  _dcmdparser.add_dcmd_option(&_policy);
  _dcmdparser.add_dcmd_option(&_labels);
  _dcmdparser.add_dcmd_option(&_metrics);
  _dcmdparser.add_dcmd_option(&_clone);
}

static oop submit(int client, const CracMessage& request, TRAPS) {
  TempNewSymbol klass_name = SymbolTable::new_symbol("jdk/internal/crac/CommandRequest");
  TempNewSymbol method = SymbolTable::new_symbol("submit");
  TempNewSymbol signature = SymbolTable::new_symbol("(I[B)Ljava/lang/String;");
  Klass* klass = SystemDictionary::resolve_or_fail(klass_name, true, CHECK_NULL);

  const typeArrayOop array = request.to_array(CHECK_NULL);
  const Handle bytes(THREAD, array);
  JavaCallArguments args;
  args.push_int(client);
  args.push_oop(bytes);
  JavaValue answer(T_OBJECT);
  JavaCalls::call_static(&answer, klass, method, signature, &args, CHECK_NULL);
  return answer.get_oop();
}

// While a library loads, the first call of any native method waits, and stalls each handshake
// with its thread. The Java code that leads a checkpoint would wait too, without a limit.
static bool libraries_load(JavaThread* thread, outputStream* refusal) {
  const int patience_seconds = 10, pause_millis = 20;
  stringStream load;
  for (int waited = 0; CracEngine::configured()->renews_thread_ids() && CracNativeCalls::find_library_load(&load); ) {
    if (waited >= patience_seconds * MILLIUNITS) {
      refusal->print_cr("jdk.crac.CheckpointException: no checkpoint was taken");
      refusal->print_cr("After %d seconds, %s has not returned. Let the library load first", patience_seconds, load.base());
      return false;
    }
    load.reset();
    thread->sleep(pause_millis);
    waited += pause_millis;
  }
  return true;
}

void CheckpointDCmd::execute(DCmdSource source, TRAPS) {
  ResourceMark rm(THREAD);
  HandleMark hm(THREAD);
  const char* mode = _mode.value() == nullptr ? "" : _mode.value();
  const bool callbacks = strcmp(mode, "callbacks") == 0;
  if (!callbacks && strcmp(mode, "engine") != 0) {
    THROW_MSG(vmSymbols::java_lang_IllegalArgumentException(), "mode is 'engine' or 'callbacks'");
  }
  if (_timeout.value() < 0 || _timeout.value() > max_jint) {
    THROW_MSG(vmSymbols::java_lang_IllegalArgumentException(), "timeout is 0 to 2147483647 seconds");
  }

  if (_resources.is_set() && (_resources.value() == nullptr ||
                              (strcmp(_resources.value(), "strict") != 0 && strcmp(_resources.value(), "auto") != 0))) {
    THROW_MSG(vmSymbols::java_lang_IllegalArgumentException(), "resources is 'strict' or 'auto'");
  }
  const char* resume = _resume.value() == nullptr ? "" : _resume.value();
  const bool auto_resume = strcmp(resume, "auto") == 0;
  stringStream lack;
  if (!auto_resume && strcmp(resume, "manual") != 0) {
    THROW_MSG(vmSymbols::java_lang_IllegalArgumentException(), "resume is 'manual' or 'auto'");
  } else if (auto_resume && !callbacks && !CracEngine::configured()->is_callbacks_only()) {
    THROW_MSG(vmSymbols::java_lang_IllegalArgumentException(), "resume=auto needs mode=callbacks");
  } else if (auto_resume && !CracHost::can_notice_clones(&lack)) {
    THROW_MSG(vmSymbols::java_lang_IllegalStateException(), lack.base());
  }
  if (_clone.is_set() && (callbacks || !CracEngine::configured()->renews_thread_ids())) {
    THROW_MSG(vmSymbols::java_lang_IllegalArgumentException(), "a clone needs the criu engine, without keep_pids");
  }

  CracMessage request;
  request.add(CRAC_KEY_DRY_RUN, "%s", BOOL_TO_STR(_dry_run.value()));
  request.add(CRAC_KEY_CALLBACKS, "%s", BOOL_TO_STR(callbacks));
  request.add(CRAC_KEY_TIMEOUT, JLONG_FORMAT, _timeout.value());
  request.add(CRAC_KEY_AUTO_RESUME, "%s", BOOL_TO_STR(auto_resume));
  auto add_text = [&](CracKey key, const char* text) { request.add(key, "%s", text == nullptr ? "" : text); };
  add_text(CRAC_KEY_RESOURCES, _resources.value());
  add_text(CRAC_KEY_POLICY, _policy.value());
  add_text(CRAC_KEY_LABELS, _labels.value());
  add_text(CRAC_KEY_METRICS, _metrics.value());
  add_text(CRAC_KEY_CLONE, _clone.value());

  const int client = source == DCmd_Source_AttachAPI ? CracAttach::take_connection() : -1;
  stringStream refusal;
  if (client >= 0 && !callbacks && !libraries_load(THREAD, &refusal)) {
    CracAttach::reply(client, false, refusal.base(), refusal.size());
    return;
  }
  oop answer = submit(client, request, THREAD);
  if (HAS_PENDING_EXCEPTION && client >= 0) {
    stringStream text;
    java_lang_Throwable::print(PENDING_EXCEPTION, &text);
    CracAttach::reply(client, false, text.base(), text.size());
  } else if (answer != nullptr) {
    output()->print_raw(java_lang_String::as_utf8_string(answer));
  }
}

void RestoreDCmd::execute(DCmdSource source, TRAPS) {
  THROW_MSG(vmSymbols::java_lang_IllegalStateException(),
            "This JVM is not held: JDK.restore follows JDK.checkpoint mode=callbacks");
}

void ZeroUnusedMemoryDCmd::execute(DCmdSource source, TRAPS) {
  stringStream report;
  VM_ZeroUnusedMemory operation(&report);
  VMThread::execute(&operation);
  output()->print_raw_cr(report.base());
}

void CompilerTimeDCmd::execute(DCmdSource source, TRAPS) {
  jlong nanos = 0;
  for (JavaThreadIteratorWithHandle threads; JavaThread* thread = threads.next(); ) {
    if (thread->is_Compiler_thread()) {
      nanos += MAX2(os::thread_cpu_time(thread), (jlong)0);
    }
  }
  output()->print_cr(JLONG_FORMAT, nanos / NANOSECS_PER_MILLISEC);
}
