// SPDX-License-Identifier: GPL-2.0-only

#ifndef OS_LINUX_CRAC_CRACMEMORYFILE_HPP
#define OS_LINUX_CRAC_CRACMEMORYFILE_HPP

#include "crac/cracDescriptors.hpp"
#include "memory/allStatic.hpp"

class CracMessage;

// A packed image is unpacked into a file in memory, which only this copy maps. The
// file would keep each page that the JVM has given back or written to, so those are punched out of it.
class CracMemoryFile : AllStatic {
public:
  // In a new process, while the engine's descriptors are still open.
  static void adopt(const CracMessage& message);

  // After the safepoint of that restore.
  static void start_sweeping();

  static void add_claim(CracDescriptors::Claims* claims);
};

#endif // OS_LINUX_CRAC_CRACMEMORYFILE_HPP
