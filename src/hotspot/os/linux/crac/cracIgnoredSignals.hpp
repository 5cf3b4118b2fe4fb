// SPDX-License-Identifier: GPL-2.0-only

#ifndef OS_LINUX_CRAC_CRACIGNOREDSIGNALS_HPP
#define OS_LINUX_CRAC_CRACIGNOREDSIGNALS_HPP

#include "memory/allStatic.hpp"
#include "utilities/globalDefinitions.hpp"

// A process inherits which signals it ignores, as from nohup or from a script's &.
// A copy inherits that from its restore command, and not from its image.
class CracIgnoredSignals : AllStatic {
public:
  // Before the VM installs its handlers.
  static void note_inherited();

  // The mask has one bit for each signal, from 1 up. What the application has chosen stays.
  static void adopt(uint64_t ignored);
};

#endif // OS_LINUX_CRAC_CRACIGNOREDSIGNALS_HPP
