// SPDX-License-Identifier: GPL-2.0-only

#include "code/codeCache.hpp"
#include "code/nmethod.hpp"
#include "compiler/compilerThread.hpp"
#include "crac/cracAsserts.hpp"
#include "crac/cracCompiledCode.hpp"
#include "memory/iterator.hpp"
#include "oops/instanceKlass.inline.hpp"
#include "oops/method.inline.hpp"
#include "runtime/deoptimization.hpp"
#include "runtime/fieldDescriptor.inline.hpp"
#include "runtime/interfaceSupport.inline.hpp"
#include "runtime/mutexLocker.hpp"
#include "runtime/os.hpp"
#include "runtime/threadSMR.hpp"

void CracCompiledCode::await_running_compilations(JavaThread* current) {
  for (JavaThreadIteratorWithHandle threads; JavaThread* thread = threads.next(); ) {
    const CompileTask* const task = thread->is_Compiler_thread() ? CompilerThread::cast(thread)->task() : nullptr;
    while (task != nullptr && CompilerThread::cast(thread)->task() == task) {
      ThreadBlockInVM blocked(current);
      os::naked_short_sleep(1);
    }
  }
}

// Compiled code names each method that it has inlined, unless that is a mere accessor.
class FindMethodOfPackage : public MetadataClosure {
  const InstanceKlass* const _member;
  bool _found = false;

public:
  explicit FindMethodOfPackage(const InstanceKlass* member) : _member(member) {}

  void do_metadata(Metadata* metadata) override {
    if (metadata->is_method() && static_cast<Method*>(metadata)->method_holder()->is_same_class_package(_member)) {
      _found = true;
    }
  }

  bool found() const { return _found; }
};

void CracCompiledCode::unfold(JavaThread* current, InstanceKlass* holder, int offset) {
  assert_java_thread_in_vm();
  fieldDescriptor field;
  if (!holder->find_local_field_from_offset(offset, true /* is_static */, &field) || field.has_initialized_final_update()) {
    return;
  }
  field.set_has_initialized_final_update(true);
  await_running_compilations(current);

  DeoptimizationScope scope;
  {
    MutexLocker locker(CodeCache_lock, Mutex::_no_safepoint_check_flag);
    for (NMethodIterator code(NMethodIterator::not_unloading); code.next(); ) {
      FindMethodOfPackage closure(holder);
      code.method()->metadata_do(&closure);
      if (closure.found() && !code.method()->is_native_method()) {
        scope.mark(code.method());
      }
    }
  }
  scope.deoptimize_marked();
}
