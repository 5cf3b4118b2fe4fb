// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_CRACCACHE_HPP
#define SHARE_CRAC_CRACCACHE_HPP

#include "memory/allStatic.hpp"

class CracMessage;

// The VM's part of -XX:CRaCCache. The engine has looked for an image before the VM was loaded.
class CracCache : AllStatic {
public:
  // After a miss, sets the flags for the image that this start may leave behind.
  static void initialize_arguments();

  // Whether this JVM has started after a miss, or is a copy of one that has.
  static bool is_on();

  // Adds what the engine has said of the miss, and the flags that it needs later.
  static void describe(CracMessage* fields);

  // A copy is on probation until it has run for a while, or ends in good order. Otherwise its image is set aside.
  static void adopt(const CracMessage& message);
  static void end_probation();
};

#endif // SHARE_CRAC_CRACCACHE_HPP
