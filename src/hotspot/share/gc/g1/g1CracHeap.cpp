// SPDX-License-Identifier: GPL-2.0-only

#include "crac/heapLimit.hpp"
#include "crac/unusedMemory.hpp"
#include "gc/g1/g1CollectedHeap.inline.hpp"
#include "gc/g1/g1CommittedRegionMap.inline.hpp"
#include "gc/g1/g1ConcurrentMark.hpp"
#include "gc/g1/g1CracHeap.hpp"
#include "gc/g1/g1HeapRegion.inline.hpp"
#include "gc/g1/g1HeapRegionManager.inline.hpp"
#include "gc/g1/g1MonitoringSupport.hpp"
#include "gc/g1/g1Policy.hpp"
#include "gc/g1/g1RegionToSpaceMapper.hpp"
#include "oops/oop.inline.hpp"

MemRegion G1CracHeap::reservation() const {
  return G1CollectedHeap::heap()->reserved();
}

// The rest of a humongous object's last region is taken by fillers, whose headers must stay.
static void iterate_fillers(const G1HeapRegion* region, UnusedMemoryClosure* closure) {
  HeapWord* const object = region->humongous_start_region()->bottom();
  const size_t header = heap_word_size(arrayOopDesc::base_offset_in_bytes(T_INT));
  for (HeapWord* filler = object + cast_to_oop(object)->size(); filler < region->top(); ) {
    HeapWord* const end = filler + cast_to_oop(filler)->size();
    closure->do_range(filler + header, end);
    filler = end;
  }
}

// The card table is not among the side structures: in it, zero means dirty.
void G1CracHeap::iterate_unused(UnusedMemoryClosure* closure) const {
  G1CollectedHeap* const heap = G1CollectedHeap::heap();
  G1HeapRegionManager& regions = heap->_hrm;
  const uint count = heap->max_num_regions();

  // A region that the heap has shrunk by stays resident until a task gets to uncommit it.
  auto is_unused = [&](uint i) {
    return regions._committed_map.inactive(i) || (regions._committed_map.active(i) && heap->region_at(i)->is_free());
  };
  auto iterate_slices = [&](G1RegionToSpaceMapper* mapper, size_t bytes_per_region, uint from, uint to) {
    const char* base = (const char*)mapper->reserved().start();
    closure->do_range(base + from * bytes_per_region, base + to * bytes_per_region);
  };

  for (uint i = 0; i < count; i++) {
    if (is_unused(i)) {
      const uint first = i;
      while (i + 1 < count && is_unused(i + 1)) {
        i++;
      }
      iterate_slices(regions._heap_mapper, G1HeapRegion::GrainBytes, first, i + 1);
      iterate_slices(regions._bot_mapper, G1HeapRegion::CardsPerRegion, first, i + 1);
    } else if (regions._committed_map.active(i)) {
      const G1HeapRegion* region = heap->region_at(i);
      closure->do_range(region->top(), region->end());
      if (region->is_humongous()) {
        iterate_fillers(region, closure);
      }
    }
  }

  // The collection has cleared the bitmap, which made all of it resident.
  iterate_slices(regions._bitmap_mapper, G1HeapRegion::GrainBytes / G1CMBitMap::heap_map_factor(), 0, count);

  UnusedMemory::in_task_queues(heap->task_queues(), closure);
  UnusedMemory::in_task_queues(heap->concurrent_mark()->_task_queues, closure);
}

// One for eden, and one to evacuate it to.
static const uint least_free_regions = 2;

// The limit is on the number of committed regions, wherever they are, so no object has to move.
bool G1CracHeap::set_limit(size_t bytes) const {
  G1CollectedHeap* const heap = G1CollectedHeap::heap();
  const uint regions = checked_cast<uint>(bytes / G1HeapRegion::GrainBytes);
  if (bytes < heap->max_capacity() && regions < heap->num_used_regions() + least_free_regions) {
    return false;
  }
  if (heap->num_committed_regions() > regions) {
    heap->shrink((heap->num_committed_regions() - regions) * G1HeapRegion::GrainBytes);
    heap->uncommit_regions_if_necessary();
  }
  heap->_hrm._num_withheld_regions = heap->max_num_regions() - regions;

  heap->policy()->_free_regions_at_end_of_collection = heap->num_free_regions();
  heap->policy()->update_young_length_bounds();
  heap->monitoring_support()->update_sizes();
  HeapLimit::report(heap->memory_pools().last(), heap->max_capacity());
  return true;
}

void G1CracHeap::grow_to(size_t bytes) const {
  G1CollectedHeap* const heap = G1CollectedHeap::heap();
  heap->expand(bytes - heap->capacity(), heap->workers());
  // That lets the young generation and the counters follow.
  set_limit(heap->max_capacity());
}

bool G1CracHeap::allows(uint first_region, uint count) {
  const G1HeapRegionManager& regions = G1CollectedHeap::heap()->_hrm;
  uint missing = 0;
  for (uint i = first_region; regions.num_withheld_regions() > 0 && i < first_region + count; i++) {
    missing += regions.is_available(i) ? 0 : 1;
  }
  return missing <= regions.num_inactive_regions();
}
