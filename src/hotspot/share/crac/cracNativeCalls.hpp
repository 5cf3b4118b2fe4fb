// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_CRACNATIVECALLS_HPP
#define SHARE_CRAC_CRACNATIVECALLS_HPP

#include "memory/allStatic.hpp"
#include "utilities/globalDefinitions.hpp"

class CracMessage;
class outputStream;

// Threads get new ids in a copy, and a recursive mutex knows its owner by id. So
// no image is taken while native code other than the JDK's may be holding one.
class CracNativeCalls : AllStatic {
public:
  // Says which thread is loading a library, if one is. It has the dynamic linker's
  // lock, which the first call of any native method waits for.
  static bool find_library_load(outputStream* description);

  // At a safepoint, where no new call begins. Waits for those that compute, and for
  // library loads. Returns false, and says which is left, if the time is up or a signal comes.
  static bool await(jlong millis, outputStream* description);

  // At a safepoint. Lists the threads whose mutexes the engine is to look for.
  static void describe(CracMessage* message);
};

#endif // SHARE_CRAC_CRACNATIVECALLS_HPP
