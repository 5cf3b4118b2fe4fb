// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_CRACQUIET_HPP
#define SHARE_CRAC_CRACQUIET_HPP

#include "memory/allocation.hpp"

class JavaThread;

// Keeps the VM's background work out of a restore, where it would compete with
// the first request for cores. Worse, while a second thread runs, each write to
// a page of the image costs an interrupt to flush the other core's TLB.
class CracQuiet : public StackObj {
  bool _paused_compilers;

public:
  // Gets the work that follows a collection done, ahead of the checkpoint's own, and pauses the compilers.
  // Without settling, it leaves all that to the copy.
  CracQuiet(JavaThread* current, bool settle);

  // At the safepoint, after the checkpoint's collection.
  void after_collection() const;

  // The compilers go on a moment later.
  ~CracQuiet();
};

#endif // SHARE_CRAC_CRACQUIET_HPP
