// SPDX-License-Identifier: GPL-2.0-only

#include "code/codeCache.hpp"
#include "code/nmethod.hpp"
#include "compiler/compileBroker.hpp"
#include "crac/cracAsserts.hpp"
#include "crac/cracHeap.hpp"
#include "crac/cracQuiet.hpp"
#include "crac/cracTraining.hpp"
#include "crac/fullCollection.hpp"
#include "runtime/interfaceSupport.inline.hpp"
#include "runtime/os.hpp"
#include "runtime/synchronizer.hpp"
#include "runtime/task.hpp"

#include <time.h>

// An application that is busy never settles.
static const int settle_patience_millis = 260;
static const int settle_step_millis = 20;

static const int compiler_pause_millis = 200;

static double process_cpu_millis() {
  return (double)::clock() * MILLIUNITS / CLOCKS_PER_SEC;
}

static void await_idle_process(JavaThread* current, int patience_millis) {
  ThreadBlockInVM blocked(current);
  for (int waited = 0; waited < patience_millis; waited += settle_step_millis) {
    const double before = process_cpu_millis();
    os::naked_short_sleep(settle_step_millis);
    if (process_cpu_millis() - before < settle_step_millis / 10.0) {
      return;
    }
  }
}

CracQuiet::CracQuiet(JavaThread* current, bool settle) : _paused_compilers(false) {
  assert_java_thread_in_vm();
  if (!settle) {
    return;
  }
  // Brings on reference processing, cleaners, and the resizing and cleaning of the VM's tables.
  FullCollection::now();
  // A copy would find that this is overdue.
  ObjectSynchronizer::request_deflate_idle_monitors();
  await_idle_process(current, settle_patience_millis);

  // A running compilation holds its arenas, and every copy would have to finish it.
  // Without these flags, a thread that asks for one counts on getting it.
  _paused_compilers = BackgroundCompilation && UseInterpreter &&
                      CompileBroker::set_should_compile_new_jobs(CompileBroker::stop_compilation);
  await_idle_process(current, settle_patience_millis);
}

void CracQuiet::after_collection() const {
  assert_heap_locked_at_safepoint();
  // A collection that frees code starts the compilers again.
  if (_paused_compilers) {
    CompileBroker::set_should_compile_new_jobs(CompileBroker::stop_compilation);
  }

  // It also arms the entry barrier of all code. A copy would take each
  // barrier's slow path, and write to each page of code that it runs.
  if (CracHeap::heap()->full_collection() == CracHeap::Collection::at_safepoint) {
    for (NMethodIterator code(NMethodIterator::not_unloading); code.next(); ) {
      code.method()->run_nmethod_entry_barrier();
    }
  }
}

// A task's first interval may include the time in the image, so this one looks at the clock.
class ResumeCompilers : public PeriodicTask {
  const jlong _deadline = os::javaTimeNanos() + millis_to_nanos(compiler_pause_millis);

public:
  ResumeCompilers() : PeriodicTask(50) {}

  void task() override {
    // A copy in training is slow, and what the compilers touch later is not part of its working set.
    if (os::javaTimeNanos() >= _deadline && !CracTraining::is_on()) {
      CompileBroker::set_should_compile_new_jobs(CompileBroker::run_compilation);
      delete this;
    }
  }
};

CracQuiet::~CracQuiet() {
  if (_paused_compilers) {
    (new ResumeCompilers())->enroll();
  }
}
