// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_GC_SHENANDOAH_SHENANDOAHCRACHEAP_HPP
#define SHARE_GC_SHENANDOAH_SHENANDOAHCRACHEAP_HPP

#include "crac/cracHeap.hpp"

class ShenandoahCracHeap : public CracHeap {
public:
  Collection full_collection() const override { return Collection::concurrent; }
  MemRegion reservation() const override;
  void iterate_unused(UnusedMemoryClosure* closure) const override;
};

#endif // SHARE_GC_SHENANDOAH_SHENANDOAHCRACHEAP_HPP
