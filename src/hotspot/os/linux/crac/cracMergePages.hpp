// SPDX-License-Identifier: GPL-2.0-only

#ifndef OS_LINUX_CRAC_CRACMERGEPAGES_HPP
#define OS_LINUX_CRAC_CRACMERGEPAGES_HPP

#include "memory/allStatic.hpp"

class CracMergePages : AllStatic {
public:
  // If the flag is set, offers the process's private pages to the kernel's same-page merging.
  static void apply();
};

#endif // OS_LINUX_CRAC_CRACMERGEPAGES_HPP
