// SPDX-License-Identifier: GPL-2.0-only

#include "crac/fullCollection.hpp"
#include "crac/heapLimit.hpp"
#include "crac/unusedMemory.hpp"
#include "gc/serial/cardTableRS.hpp"
#include "gc/serial/defNewGeneration.hpp"
#include "gc/serial/serialCracHeap.hpp"
#include "gc/serial/serialHeap.hpp"
#include "gc/serial/tenuredGeneration.hpp"
#include "gc/shared/genArguments.hpp"
#include "gc/shared/space.hpp"
#include "gc/shared/spaceDecorator.hpp"

MemRegion SerialCracHeap::reservation() const {
  const SerialHeap* const heap = SerialHeap::heap();
  return heap->young_gen()->reserved()._union(heap->old_gen()->reserved());
}

void SerialCracHeap::iterate_unused(UnusedMemoryClosure* closure) const {
  const SerialHeap* const heap = SerialHeap::heap();
  const DefNewGeneration* const young = heap->young_gen();
  const ContiguousSpace* const spaces[] = { young->eden(), young->from(), young->to(), heap->old_gen()->space() };
  for (const ContiguousSpace* space : spaces) {
    closure->do_range(space->top(), space->end());
  }
}

bool SerialCracHeap::set_limit(size_t bytes) const {
  SerialHeap* const heap = SerialHeap::heap();
  DefNewGeneration* const young = heap->young_gen();
  TenuredGeneration* const old = heap->old_gen();
  HeapLimit::Generations limit;
  if (!HeapLimit::divide(bytes, heap->used(), { young->reserved().byte_size(), old->reserved().byte_size() }, &limit)) {
    return false;
  }

  VirtualSpace& space = young->_virtual_space;
  // A full collection leaves in the young generation what the old one had no committed room for.
  if (space.committed_size() > limit.young && young->used() > 0) {
    old->_withheld_bytes = 0;
    old->expand(young->used(), 0);
    FullCollection::at_safepoint();
  }
  if (space.committed_size() > limit.young && (young->used() > 0 || !young->to()->is_empty())) {
    return false;
  }

  young->_withheld_bytes = young->reserved().byte_size() - limit.young;
  young->_max_survivor_size = young->compute_survivor_size(limit.young, SpaceAlignment);
  young->_max_eden_size = limit.young - 2 * young->_max_survivor_size;
  if (space.committed_size() > limit.young) {
    space.shrink_by(space.committed_size() - limit.young);
    young->compute_space_boundaries(0, SpaceDecorator::Clear, SpaceDecorator::DontMangle);
    heap->rem_set()->resize_covered_region(MemRegion((HeapWord*)space.low(), (HeapWord*)space.high()));
  }
  old->shrink(old->capacity() - MIN2(old->capacity(), limit.old));
  old->_withheld_bytes = old->reserved().byte_size() - limit.old;
  NewSize = MIN2(NewSize, limit.young);
  OldSize = MIN2(OldSize, limit.old);

  young->update_counters();
  old->update_counters();
  const GrowableArray<MemoryPool*> pools = heap->memory_pools();
  HeapLimit::report(pools.at(0), MAX2(young->max_eden_size(), young->eden()->capacity()));
  HeapLimit::report(pools.at(1), MAX2(young->max_survivor_size(), young->from()->capacity()));
  HeapLimit::report(pools.at(2), limit.old);
  return true;
}

void SerialCracHeap::grow_to(size_t bytes) const {
  SerialHeap* const heap = SerialHeap::heap();
  DefNewGeneration* const young = heap->young_gen();
  TenuredGeneration* const old = heap->old_gen();
  HeapLimit::Generations size;
  if (!HeapLimit::divide(bytes, heap->used(), { young->reserved().byte_size(), old->reserved().byte_size() }, &size)) {
    return;
  }
  size.young = MIN2(size.young, young->reserved().byte_size() - young->_withheld_bytes);
  VirtualSpace& space = young->_virtual_space;
  const bool is_empty = young->used() == 0 && young->to()->is_empty();
  if (size.young > space.committed_size() && is_empty && space.expand_by(size.young - space.committed_size())) {
    young->compute_space_boundaries(0, SpaceDecorator::Clear, SpaceDecorator::Mangle);
    heap->rem_set()->resize_covered_region(MemRegion((HeapWord*)space.low(), (HeapWord*)space.high()));
    NewSize = size.young;
  }
  if (size.old > old->capacity() && old->expand(size.old - old->capacity(), 0)) {
    OldSize = old->capacity();
  }
  young->update_counters();
  old->update_counters();
}
