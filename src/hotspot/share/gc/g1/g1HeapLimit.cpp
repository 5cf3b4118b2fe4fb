// SPDX-License-Identifier: GPL-2.0-only

#include "crac/heapLimit.hpp"
#include "gc/g1/g1CollectedHeap.inline.hpp"
#include "gc/g1/g1HeapLimit.hpp"
#include "gc/g1/g1HeapRegionManager.inline.hpp"
#include "gc/g1/g1MonitoringSupport.hpp"
#include "gc/g1/g1Policy.hpp"

// One for eden, and one to evacuate it to.
static const uint least_free_regions = 2;

// The limit is on the number of committed regions, wherever they are, so no object has to move.
bool G1HeapLimit::set(size_t bytes) {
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

bool G1HeapLimit::allows(uint first_region, uint count) {
  const G1HeapRegionManager& regions = G1CollectedHeap::heap()->_hrm;
  uint missing = 0;
  for (uint i = first_region; regions.num_withheld_regions() > 0 && i < first_region + count; i++) {
    missing += regions.is_available(i) ? 0 : 1;
  }
  return missing <= regions.num_inactive_regions();
}
