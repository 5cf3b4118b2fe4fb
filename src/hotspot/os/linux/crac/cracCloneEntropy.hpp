// SPDX-License-Identifier: GPL-2.0-only

#ifndef OS_LINUX_CRAC_CRACCLONEENTROPY_HPP
#define OS_LINUX_CRAC_CRACCLONEENTROPY_HPP

#include "memory/allStatic.hpp"

class outputStream;

// What makes the random numbers of a machine's clones differ when nobody gives them entropy=.
class CracCloneEntropy : AllStatic {
public:
  // Whether the guest has such a thing. If not, says what is missing.
  static bool check(outputStream* error);
};

#endif // OS_LINUX_CRAC_CRACCLONEENTROPY_HPP
