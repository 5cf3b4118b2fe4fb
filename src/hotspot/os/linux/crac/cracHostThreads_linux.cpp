// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracAsserts.hpp"
#include "crac/cracHost.hpp"
#include "runtime/javaThread.inline.hpp"
#include "runtime/osThread.hpp"
#include "runtime/thread.hpp"
#include "runtime/threads.hpp"
#include "runtime/threadSMR.hpp"
#include "signals_posix.hpp"

#include <pthread.h>
#include <signal.h>

class RefreshThreadId : public ThreadClosure {
public:
  void do_thread(Thread* thread) override {
    // The engine has updated glibc's copy of the id, and a thread's CPU clock is named after that.
    clockid_t clock;
    OSThread* const os_thread = thread->osthread();
    if (os_thread != nullptr && os_thread->pthread_id() != 0 &&
        pthread_getcpuclockid(os_thread->pthread_id(), &clock) == 0) {
      os_thread->set_thread_id(~(clock >> 3));
    }
  }
};

void CracHost::refresh_thread_ids() {
  assert_vm_thread_at_safepoint();
  RefreshThreadId refresh;
  Threads::threads_do(&refresh);
}

void CracHost::interrupt_system_calls() {
  for (JavaThreadIteratorWithHandle threads; JavaThread* thread = threads.next(); ) {
    // The handler of this signal does nothing unless a suspension was asked for.
    if (thread->thread_state() == _thread_in_native) {
      pthread_kill(thread->osthread()->pthread_id(), PosixSignals::SR_signum);
    }
  }
}
