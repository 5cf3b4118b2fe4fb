// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_CRACENDINGSIGNALS_HPP
#define SHARE_CRAC_CRACENDINGSIGNALS_HPP

#include "memory/allocation.hpp"

// Catches SIGTERM, SIGINT and SIGHUP for the length of a checkpoint, and raises
// them again afterwards. Java's handler would only note the signal until the
// safepoint ends: a held JVM could not be ended, and an image would keep the note.
class CracEndingSignals : public StackObj {
public:
  CracEndingSignals() { hold(); }
  ~CracEndingSignals();

  // Between these two, the handlers are those that the scope will leave behind.
  static void release();
  static void hold();

  // The signal that has come, or 0.
  static int caught();

  // Of an int with that value. The engine reads it when the VM cannot answer.
  static uintptr_t flag_address();

  // Names an eventfd that a signal writes to, or -1.
  static void set_wakeup(int fd);
};

#endif // SHARE_CRAC_CRACENDINGSIGNALS_HPP
