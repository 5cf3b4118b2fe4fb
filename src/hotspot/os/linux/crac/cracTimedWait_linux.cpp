// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracClock.hpp"
#include "crac/cracTimedWait.hpp"
#include "memory/padded.hpp"
#include "runtime/atomic.hpp"
#include "runtime/os.hpp"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

// Odd while waits are suspended. A futex.
static volatile int phase = 0;

// A thread in pthread_cond_timedwait, on one of several lists so that waiters seldom contend.
class TimedWaiter {
  struct alignas(DEFAULT_PADDING_SIZE) List {
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    TimedWaiter* first = nullptr;
  };
  static const size_t list_count = 61;
  static List _lists[list_count];

  pthread_cond_t* const _cond;
  List* const _list;
  TimedWaiter* _next;
  TimedWaiter** _link;

public:
  explicit TimedWaiter(pthread_cond_t* cond) : _cond(cond), _list(&_lists[(uintptr_t)cond % list_count]) {
    pthread_mutex_lock(&_list->lock);
    _link = &_list->first;
    _next = _list->first;
    if (_next != nullptr) {
      _next->_link = &_next;
    }
    _list->first = this;
    pthread_mutex_unlock(&_list->lock);
  }

  ~TimedWaiter() {
    pthread_mutex_lock(&_list->lock);
    *_link = _next;
    if (_next != nullptr) {
      _next->_link = _link;
    }
    pthread_mutex_unlock(&_list->lock);
  }

  // Returns whether there was any.
  static bool wake_all() {
    bool any = false;
    for (List& list : _lists) {
      pthread_mutex_lock(&list.lock);
      for (TimedWaiter* waiter = list.first; waiter != nullptr; waiter = waiter->_next) {
        pthread_cond_broadcast(waiter->_cond);
        any = true;
      }
      pthread_mutex_unlock(&list.lock);
    }
    return any;
  }
};

TimedWaiter::List TimedWaiter::_lists[list_count];

static timespec shifted(const timespec& time, jlong nanos) {
  const jlong sum = MAX2<jlong>(time.tv_sec * NANOSECS_PER_SEC + time.tv_nsec + nanos, 0);
  return { sum / NANOSECS_PER_SEC, sum % NANOSECS_PER_SEC };
}

int CracTimedWait::now(clockid_t clock, timespec* time) {
  // A thread that is blocked for the VM can get here at any moment, and must not mix two clocks.
  for (;;) {
    const int before = Atomic::load_acquire(&phase);
    const int status = clock_gettime(clock, time);
    if (clock != CLOCK_MONOTONIC || before == 0) {
      return status;
    }
    *time = before % 2 == 0 ? shifted(*time, CracClock::offset()) : shifted({ 0, 0 }, CracClock::suspended_at());
    if (Atomic::load_acquire(&phase) == before) {
      return status;
    }
  }
}

static void await_resume(pthread_mutex_t* mutex) {
  for (int seen; (seen = Atomic::load_acquire(&phase)) % 2 != 0; ) {
    pthread_mutex_unlock(mutex);
    syscall(SYS_futex, &phase, FUTEX_WAIT_PRIVATE, seen, nullptr, nullptr, 0);
    pthread_mutex_lock(mutex);
  }
}

int CracTimedWait::wait(pthread_cond_t* cond, pthread_mutex_t* mutex, const timespec* deadline,
                        const volatile int* permit) {
  do {
    {
      TimedWaiter waiter(cond);
      const int before = Atomic::load_acquire(&phase);
      if (before % 2 == 0) {
        const timespec kernel_deadline = shifted(*deadline, -CracClock::offset());
        const int status = pthread_cond_timedwait(cond, mutex, &kernel_deadline);
        if (Atomic::load_acquire(&phase) == before) {
          return status;
        }
      }
    }
    await_resume(mutex);
  } while (permit != nullptr && *permit == 0);
  return 0;
}

void CracClock::suspend_waits() {
  Atomic::inc(&phase);
  // A waiter that is listed but not waiting yet misses a broadcast. One that
  // stays listed is waiting for its mutex, and will see the phase when it has that.
  for (int round = 0; round < 10 && TimedWaiter::wake_all(); round++) {
    os::naked_short_nanosleep(500 * 1000);
  }
}

void CracClock::resume_waits() {
  TimedWaiter::wake_all();
  Atomic::inc(&phase);
  syscall(SYS_futex, &phase, FUTEX_WAKE_PRIVATE, INT_MAX, nullptr, nullptr, 0);
}
