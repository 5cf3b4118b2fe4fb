// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_GC_SERIAL_SERIALCRACHEAP_HPP
#define SHARE_GC_SERIAL_SERIALCRACHEAP_HPP

#include "crac/cracHeap.hpp"

class SerialCracHeap : public CracHeap {
public:
  Collection full_collection() const override { return Collection::at_safepoint; }
  MemRegion reservation() const override;
  void iterate_unused(UnusedMemoryClosure* closure) const override;
  bool can_set_limit() const override { return true; }
  bool set_limit(size_t bytes) const override;
  void grow_to(size_t bytes) const override;
};

#endif // SHARE_GC_SERIAL_SERIALCRACHEAP_HPP
