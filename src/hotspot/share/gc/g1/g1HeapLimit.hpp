// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_GC_G1_G1HEAPLIMIT_HPP
#define SHARE_GC_G1_G1HEAPLIMIT_HPP

#include "memory/allStatic.hpp"
#include "utilities/globalDefinitions.hpp"

class G1HeapLimit : AllStatic {
public:
  // At the safepoint of a full collection. Returns false if the live objects do not fit.
  static bool set(size_t bytes);

  // Whether the heap may commit what is missing of these regions.
  static bool allows(uint first_region, uint count) NOT_CRAC_RETURN_(true);
};

#endif // SHARE_GC_G1_G1HEAPLIMIT_HPP
