// SPDX-License-Identifier: GPL-2.0-only

#ifndef OS_LINUX_CRAC_CRACPAUSEENGINE_HPP
#define OS_LINUX_CRAC_CRACPAUSEENGINE_HPP

#include "crac/cracSimEngine.hpp"

class outputStream;

// Takes no image, and holds the JVM until it is told to resume: for a JVM whose
// whole machine is snapshotted. All threads that could run Java code are
// stopped, so the attach listener serves requests without leaving native code.
class CracPauseEngine : public CracSimEngine {
public:
  bool is_callbacks_only() const override { return true; }
  bool prepare(JavaThread* current, CracMessage* result) const override;
  void checkpoint(const CracRequest& request, CracMessage* result) const override;

  // Turns the arguments of JDK.restore into the fields of a restore command.
  static bool parse_restore(const char* arguments, CracMessage* message, outputStream* error);
};

#endif // OS_LINUX_CRAC_CRACPAUSEENGINE_HPP
