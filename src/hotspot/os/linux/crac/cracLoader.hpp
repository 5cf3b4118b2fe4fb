// SPDX-License-Identifier: GPL-2.0-only

#ifndef OS_LINUX_CRAC_CRACLOADER_HPP
#define OS_LINUX_CRAC_CRACLOADER_HPP

#include "memory/allStatic.hpp"

class CracMessage;

// The JVM's part in bringing its memory back after it has begun to run: it
// faults in the working set, and watches the engine's helper that unpacks or checks the pages.
class CracLoader : AllStatic {
public:
  // Before the image. Other threads of a copy run ahead of start(), and must not fork meanwhile.
  static void prepare();

  // First thing after the engine, whatever its outcome: until then, nothing would notice that a server has gone.
  static void start(const CracMessage& message);

  static bool are_pages_missing();

  // Returns when no page is missing, and the loader's threads, descriptors and child processes are gone.
  static void await();
};

#endif // OS_LINUX_CRAC_CRACLOADER_HPP
