// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_CRACCPUFEATURES_HPP
#define SHARE_CRAC_CRACCPUFEATURES_HPP

#include "memory/allStatic.hpp"

class outputStream;

// -XX:CPUFeatures, as far as it concerns generated code. The launcher sees to the C library.
class CracCpuFeatures : AllStatic {
public:
  // Whether the C library obeys the flag.
  static bool check_libc(outputStream* error);

  // These take a feature's name in VM_Version. No level has one that is unknown.
  static const int unknown = 99;
  static int level_of(const char* feature);
  static bool allows(const char* feature);
};

#endif // SHARE_CRAC_CRACCPUFEATURES_HPP
