// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_GC_EPSILON_EPSILONCRACHEAP_HPP
#define SHARE_GC_EPSILON_EPSILONCRACHEAP_HPP

#include "crac/cracHeap.hpp"

class EpsilonCracHeap : public CracHeap {
public:
  Collection full_collection() const override { return Collection::never; }
  MemRegion reservation() const override;
  // It has never written above its top.
  void iterate_unused(UnusedMemoryClosure* closure) const override {}
};

#endif // SHARE_GC_EPSILON_EPSILONCRACHEAP_HPP
