// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_GC_Z_ZCRACHEAP_HPP
#define SHARE_GC_Z_ZCRACHEAP_HPP

#include "crac/cracHeap.hpp"

class ZCracHeap : public CracHeap {
  static void iterate_cache(UnusedMemoryClosure* closure);
  static void iterate_page_tails(UnusedMemoryClosure* closure);

public:
  Collection full_collection() const override { return Collection::concurrent; }
  MemRegion reservation() const override { return MemRegion(); }
  const char* memory_file() const override { return "/memfd:java_heap"; }
  void iterate_unused(UnusedMemoryClosure* closure) const override;
};

#endif // SHARE_GC_Z_ZCRACHEAP_HPP
