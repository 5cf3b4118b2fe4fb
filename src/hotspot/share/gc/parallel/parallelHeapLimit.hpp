// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_GC_PARALLEL_PARALLELHEAPLIMIT_HPP
#define SHARE_GC_PARALLEL_PARALLELHEAPLIMIT_HPP

#include "memory/allStatic.hpp"
#include "utilities/globalDefinitions.hpp"

class ParallelHeapLimit : AllStatic {
public:
  // At the safepoint of a full collection. Returns false if the live objects do not fit.
  static bool set(size_t bytes);
};

#endif // SHARE_GC_PARALLEL_PARALLELHEAPLIMIT_HPP
