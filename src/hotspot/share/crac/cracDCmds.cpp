// SPDX-License-Identifier: GPL-2.0-only

#include "classfile/javaClasses.inline.hpp"
#include "classfile/symbolTable.hpp"
#include "classfile/systemDictionary.hpp"
#include "classfile/vmSymbols.hpp"
#include "crac/crac.hpp"
#include "crac/cracAttach.hpp"
#include "crac/cracDCmds.hpp"
#include "crac/cracEngine.hpp"
#include "crac/cracNativeCalls.hpp"
#include "crac/unusedMemoryOperation.hpp"
#include "memory/resourceArea.hpp"
#include "runtime/handles.inline.hpp"
#include "runtime/javaCalls.hpp"
#include "runtime/vmThread.hpp"

void Crac::register_dcmds() {
  const uint32_t everywhere = DCmd_Source_Internal | DCmd_Source_AttachAPI | DCmd_Source_MBean;
  DCmdFactory::register_DCmdFactory(new DCmdFactoryImpl<CheckpointDCmd>(everywhere, true, false));
  DCmdFactory::register_DCmdFactory(new DCmdFactoryImpl<RestoreDCmd>(DCmd_Source_AttachAPI, true, false));
  DCmdFactory::register_DCmdFactory(new DCmdFactoryImpl<ZeroUnusedMemoryDCmd>(everywhere, true, false));
}

CheckpointDCmd::CheckpointDCmd(outputStream* output, bool heap) :
  DCmdWithParser(output, heap),
  _dry_run("dry_run", "List the obstacles and the size of the image, and write nothing", "BOOLEAN", false, "false"),
  _mode("mode", "'engine' for what CRaCEngine selects, or 'callbacks' to take no image "
        "and hold the JVM until JDK.restore", "STRING", false, "engine"),
  _timeout("timeout", "Seconds after which a held JVM resumes by itself; 0 for never", "INT", false, "0") {
  _dcmdparser.add_dcmd_option(&_dry_run);
  _dcmdparser.add_dcmd_option(&_mode);
  _dcmdparser.add_dcmd_option(&_timeout);
}

static oop submit(int client, bool dry_run, bool callbacks, jlong timeout, TRAPS) {
  TempNewSymbol klass_name = SymbolTable::new_symbol("jdk/internal/crac/CommandRequest");
  TempNewSymbol method = SymbolTable::new_symbol("submit");
  TempNewSymbol signature = SymbolTable::new_symbol("(IZZJ)Ljava/lang/String;");
  Klass* klass = SystemDictionary::resolve_or_fail(klass_name, true, CHECK_NULL);

  JavaCallArguments args;
  args.push_int(client);
  args.push_int(dry_run);
  args.push_int(callbacks);
  args.push_long(timeout);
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

  const int client = source == DCmd_Source_AttachAPI ? CracAttach::take_connection() : -1;
  stringStream refusal;
  if (client >= 0 && !callbacks && !libraries_load(THREAD, &refusal)) {
    CracAttach::reply(client, false, refusal.base(), refusal.size());
    return;
  }
  oop answer = submit(client, _dry_run.value(), callbacks, _timeout.value(), THREAD);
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
