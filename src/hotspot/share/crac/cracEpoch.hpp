// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_CRACEPOCH_HPP
#define SHARE_CRAC_CRACEPOCH_HPP

#include "memory/allStatic.hpp"
#include "utilities/exceptions.hpp"
#include "utilities/macros.hpp"

class Method;

// The VM's side of jdk.internal.crac.Epoch.
class CracEpoch : AllStatic {
public:
  // Before a checkpoint: makes compiled code look at the epoch, if it has not so far.
  static void prepare(TRAPS);

  // Whether code that inlines the method must be found again by prepare.
  static bool is_guard(const Method* method) NOT_CRAC_RETURN_(false);

  // At a safepoint: tells the class library that it runs in a new copy. The
  // caller's entropy, which may be empty, is kept for it.
  static void advance(const char* entropy);
  // At a safepoint: only gives the generators new entropy.
  static void reseed(const char* entropy);
  static const char* given_entropy();
};

#endif // SHARE_CRAC_CRACEPOCH_HPP
