// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_GC_G1_G1CRACHEAP_HPP
#define SHARE_GC_G1_G1CRACHEAP_HPP

#include "crac/cracHeap.hpp"

class G1CracHeap : public CracHeap {
public:
  Collection full_collection() const override { return Collection::at_safepoint; }
  MemRegion reservation() const override;
  void iterate_unused(UnusedMemoryClosure* closure) const override;
  bool can_set_limit() const override { return true; }
  bool set_limit(size_t bytes) const override;
  void grow_to(size_t bytes) const override;

  // Whether the heap may commit what is missing of these regions.
  static bool allows(uint first_region, uint count) NOT_CRAC_RETURN_(true);
};

#endif // SHARE_GC_G1_G1CRACHEAP_HPP
