// SPDX-License-Identifier: GPL-2.0-only

#include "gc/epsilon/epsilonCracHeap.hpp"
#include "gc/epsilon/epsilonHeap.hpp"

MemRegion EpsilonCracHeap::reservation() const {
  return EpsilonHeap::heap()->reserved_region();
}
