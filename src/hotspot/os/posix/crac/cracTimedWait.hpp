// SPDX-License-Identifier: GPL-2.0-only

#ifndef OS_POSIX_CRAC_CRACTIMEDWAIT_HPP
#define OS_POSIX_CRAC_CRACTIMEDWAIT_HPP

#include "memory/allStatic.hpp"
#include "utilities/macros.hpp"

#include <pthread.h>
#include <time.h>

// Timed waits whose deadlines are in the JVM's monotonic time (see CracClock).
// The kernel knows only its own, so a wait that spans a restore has to start
// again with another deadline.
class CracTimedWait : AllStatic {
public:
  // Like clock_gettime, with CLOCK_MONOTONIC in the JVM's time.
  static int now(clockid_t clock, timespec* time) NOT_CRAC_RETURN_(clock_gettime(clock, time));

  // Like pthread_cond_timedwait on CLOCK_MONOTONIC. A checkpoint is a spurious
  // wakeup, unless there is a permit to look at: then the wait goes on while that is 0.
  static int wait(pthread_cond_t* cond, pthread_mutex_t* mutex, const timespec* deadline,
                  const volatile int* permit = nullptr) NOT_CRAC_RETURN_(pthread_cond_timedwait(cond, mutex, deadline));
};

#endif // OS_POSIX_CRAC_CRACTIMEDWAIT_HPP
