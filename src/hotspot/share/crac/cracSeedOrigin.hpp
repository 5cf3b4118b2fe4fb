// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_CRACSEEDORIGIN_HPP
#define SHARE_CRAC_CRACSEEDORIGIN_HPP

#include "memory/allStatic.hpp"

class JavaThread;

// Tells a seed such as System.nanoTime() ^ id from a constant, which its value cannot.
class CracSeedOrigin : AllStatic {
public:
  // One of the CRAC_SEED_ values, for the last argument of the call by which code outside the JDK has entered it.
  static int of_caller(JavaThread* current);
};

#endif // SHARE_CRAC_CRACSEEDORIGIN_HPP
