// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_CRACTHREADHOLD_HPP
#define SHARE_CRAC_CRACTHREADHOLD_HPP

#include "memory/allStatic.hpp"

class JavaThread;

// Suspends all Java threads but the one that takes the checkpoint. So adapters see a library's objects as the image
// will have them, and a copy renews them before they are used. The checkpoint's lock guards this.
//
// A suspended thread may own a lock that an adapter needs. So a hold ends by itself after a while, unless the
// adapters have finished and it is kept.
class CracThreadHold : AllStatic {
public:
  // Fails, and holds nothing, if a thread is where it would keep the VM from working.
  static bool begin(JavaThread* current);

  // From now on it does not end by itself.
  static void keep();

  // At the safepoint: whether the threads are still held, and no other has been started.
  static bool is_whole(const JavaThread* holder);

  // Does nothing if there is no hold.
  static void end();
};

#endif // SHARE_CRAC_CRACTHREADHOLD_HPP
