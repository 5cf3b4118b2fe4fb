// SPDX-License-Identifier: GPL-2.0-only

#include "classfile/javaClasses.hpp"
#include "classfile/symbolTable.hpp"
#include "classfile/vmSymbols.hpp"
#include "crac/cracAdapters.hpp"
#include "crac/cracAsserts.hpp"
#include "crac/cracMessage.hpp"
#include "crac/cracThreadHold.hpp"
#include "memory/resourceArea.hpp"
#include "oops/oop.inline.hpp"
#include "oops/symbolHandle.hpp"
#include "runtime/handles.inline.hpp"
#include "runtime/javaCalls.hpp"

CracAdapters::~CracAdapters() {
  CracThreadHold::end();
}

bool CracAdapters::plan(CracMessage* result, TRAPS) const {
  assert_java_thread_in_vm();
  if (_adapters.is_null()) {
    return true;
  }
  JavaValue refusal(T_OBJECT);
  TempNewSymbol name = SymbolTable::new_symbol("holdAndPlan");
  JavaCalls::call_virtual(&refusal, _adapters, _adapters->klass(), name, vmSymbols::void_string_signature(), CHECK_false);
  if (refusal.get_oop() == nullptr) {
    CracThreadHold::keep();
    return true;
  }
  ResourceMark rm(THREAD);
  result->conclude(CRAC_OUTCOME_FAILED, java_lang_String::as_utf8_string(refusal.get_oop()));
  return false;
}

void CracAdapters::renew(bool is_copy, TRAPS) const {
  assert_java_thread_in_vm();
  if (_adapters.is_null()) {
    return;
  }
  JavaValue nothing(T_VOID);
  JavaCallArguments arguments(_adapters);
  arguments.push_int(is_copy);
  TempNewSymbol name = SymbolTable::new_symbol("renew");
  JavaCalls::call_virtual(&nothing, _adapters->klass(), name, vmSymbols::bool_void_signature(), &arguments, THREAD);
}
