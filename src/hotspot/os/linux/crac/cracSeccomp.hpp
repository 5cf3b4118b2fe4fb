// SPDX-License-Identifier: GPL-2.0-only

#ifndef OS_LINUX_CRAC_CRACSECCOMP_HPP
#define OS_LINUX_CRAC_CRACSECCOMP_HPP

#include "memory/allStatic.hpp"

// The seccomp filters that the JVM starts under are its container's, and a copy
// gets those of its own. One that the application adds cannot be saved without
// privileges. CRIU notices that on any thread but the one that it is started from.
class CracSeccomp : AllStatic {
public:
  // At start-up, and in each copy.
  static void note_inherited();

  static bool current_thread_has_more();
};

#endif // OS_LINUX_CRAC_CRACSECCOMP_HPP
