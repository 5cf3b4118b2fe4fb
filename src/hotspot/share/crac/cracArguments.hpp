// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_CRACARGUMENTS_HPP
#define SHARE_CRAC_CRACARGUMENTS_HPP

#include "memory/allStatic.hpp"

class outputStream;

class CracArguments : AllStatic {
public:
  // Whether CRaCCheckpointTo is set.
  static bool is_configured();

  // Checks the values of the CRaC flags, at start-up and after a restore has changed them.
  static bool check(outputStream* error);
};

#endif // SHARE_CRAC_CRACARGUMENTS_HPP
