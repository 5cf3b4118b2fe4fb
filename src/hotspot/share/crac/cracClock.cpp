// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracAsserts.hpp"
#include "crac/cracClock.hpp"
#include "crac/cracTraining.hpp"
#include "runtime/os.hpp"
#include "runtime/perfData.hpp"
#include "services/management.hpp"

volatile jlong CracClock::_offset = 0;
jlong CracClock::_suspended_at = 0;

// A real copy starts long after the checkpoint, when all timers are due. What they touch belongs to its working set.
static const jlong added_in_training = 65 * NANOSECS_PER_SEC;

static jlong suspended_at_wall_time;

// The elapsed counter at the start that RuntimeMXBean reports.
static jlong started = 0;

jlong CracClock::wall_time() {
  jlong seconds, nanos;
  os::javaTimeSystemUTC(seconds, nanos);
  return seconds * NANOSECS_PER_SEC + nanos;
}

void CracClock::suspend() {
  assert_vm_thread_at_safepoint();
  _suspended_at = os::javaTimeNanos();
  suspended_at_wall_time = wall_time();
  suspend_waits();
}

void CracClock::count_pause() {
  assert_vm_thread_at_safepoint();
  const jlong pause = wall_time() - suspended_at_wall_time + (CracTraining::is_on() ? added_in_training : 0);
  Atomic::release_store(&_offset, offset_after(_suspended_at, pause, os::javaTimeNanos() - offset()));
}

void CracClock::resume() {
  assert_vm_thread_at_safepoint();
  resume_waits();
}

void CracClock::reset_start_time(jlong wall_start) {
  assert_vm_thread_at_safepoint();
  // The elapsed counter ticks in nanoseconds.
  started = os::elapsed_counter() - (wall_time() - wall_start);
#if INCLUDE_MANAGEMENT
  Management::_stamp.update_to(started);
  Management::_vm_init_done_time->set_value(wall_start / NANOSECS_PER_MILLISEC);
#endif
}

jlong CracClock::start_ticks() {
  return started;
}
