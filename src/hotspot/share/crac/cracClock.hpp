// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_CRACCLOCK_HPP
#define SHARE_CRAC_CRACCLOCK_HPP

#include "memory/allStatic.hpp"
#include "runtime/atomic.hpp"
#include "utilities/globalDefinitions.hpp"
#include "utilities/macros.hpp"

// The JVM's monotonic time is the kernel's plus an offset. The kernel's clock
// is unrelated after a reboot or on another host, and stands still in a
// snapshotted machine; the JVM's never goes back, and counts the pause.
class CracClock : AllStatic {
  static volatile jlong _offset;
  static jlong _suspended_at;

  // Gathers all timed waits, present and future, where no clock matters, and lets them go again.
  static void suspend_waits();
  static void resume_waits();

public:
  static jlong offset() { return CRAC_ONLY(Atomic::load(&_offset)) NOT_CRAC(0); }
  static jlong suspended_at() { return _suspended_at; }

  // Nanoseconds since 1970.
  static jlong wall_time();

  // The offset that makes the time go on from 'stopped' after the pause.
  static jlong offset_after(jlong stopped, jlong pause, jlong kernel_time) {
    return stopped + MAX2<jlong>(pause, 0) - kernel_time;
  }

  // No timed wait ends between these two.
  static void suspend();
  static void resume();

  // In a copy, while suspended: makes the time go on from where it stopped, plus the pause.
  static void count_pause();

  // Makes RuntimeMXBean count from this wall time.
  static void reset_start_time(jlong wall_start);
  static jlong start_ticks() NOT_CRAC_RETURN_(0);
};

#endif // SHARE_CRAC_CRACCLOCK_HPP
