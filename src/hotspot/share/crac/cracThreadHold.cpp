// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracAsserts.hpp"
#include "crac/cracThreadHold.hpp"
#include "runtime/atomic.hpp"
#include "runtime/javaThread.inline.hpp"
#include "runtime/safepoint.hpp"
#include "runtime/task.hpp"
#include "runtime/threadSMR.hpp"
#include "utilities/growableArray.hpp"
#if INCLUDE_JVMTI
#include "prims/jvmtiThreadState.hpp"
#endif

static const int limit_seconds = 10;

// The others run no code of the application, and a debugger's threads serve those that do.
static bool is_to_be_held(const JavaThread* thread, const JavaThread* holder) {
  return thread != holder && !thread->is_exiting() && !thread->is_Compiler_thread() &&
         !thread->is_hidden_from_external_view() && !thread->is_AttachListener_thread() &&
         !thread->is_jvmti_agent_thread();
}

class ThreadHold : public PeriodicTask {
  enum class State { limited, kept, ended };

  int _seconds = 0;
  volatile State _state = State::limited;
  // One that a debugger has suspended is not among them.
  GrowableArrayCHeap<JavaThread*, mtInternal> _suspended;

public:
  ThreadHold() : PeriodicTask(MILLIUNITS) {}

  bool suspend_all(JavaThread* current) {
    JVMTI_ONLY(JvmtiVTMSTransitionDisabler disabler;)
    for (JavaThreadIteratorWithHandle threads; JavaThread* thread = threads.next(); ) {
      if (!is_to_be_held(thread, current)) {
        continue;
      }
      if (thread->threadObj() == nullptr) {
        return false;
      }
      if (thread->java_suspend(false /* register_vthread_SR */)) {
        _suspended.append(thread);
      }
      // A collection would wait for it.
      if (thread->in_critical_atomic()) {
        return false;
      }
    }
    return true;
  }

  void resume_all() {
    ThreadsListHandle threads;
    for (JavaThread* thread : _suspended) {
      if (threads.includes(thread)) {
        thread->java_resume(false /* register_vthread_SR */);
      }
    }
    _suspended.clear();
  }

  void keep()          { Atomic::cmpxchg(&_state, State::limited, State::kept); }
  bool is_kept() const { return Atomic::load(&_state) == State::kept; }

  void task() override {
    // The search of a large heap takes long, and waits for nobody.
    if (!SafepointSynchronize::is_at_safepoint()) {
      _seconds++;
    }
    if (_seconds >= limit_seconds && Atomic::cmpxchg(&_state, State::limited, State::ended) == State::limited) {
      resume_all();
    }
  }
};

static ThreadHold* hold = nullptr;

bool CracThreadHold::begin(JavaThread* current) {
  assert_java_thread_in_vm();
  assert(hold == nullptr, "one at a time");
  hold = new ThreadHold();
  if (!hold->suspend_all(current)) {
    end();
    return false;
  }
  hold->enroll();
  return true;
}

void CracThreadHold::keep() {
  assert(hold != nullptr, "begin comes first");
  hold->keep();
}

bool CracThreadHold::is_whole(const JavaThread* holder) {
  assert_vm_thread_at_safepoint();
  if (!hold->is_kept()) {
    return false;
  }
  for (JavaThreadIteratorWithHandle threads; JavaThread* thread = threads.next(); ) {
    if (is_to_be_held(thread, holder) && !thread->is_suspended()) {
      return false;
    }
  }
  return true;
}

void CracThreadHold::end() {
  assert_java_thread_in_vm();
  if (hold != nullptr) {
    hold->disenroll();
    hold->resume_all();
    delete hold;
    hold = nullptr;
  }
}
