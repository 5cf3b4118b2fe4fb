// SPDX-License-Identifier: GPL-2.0-only

#include "crac/unusedMemory.hpp"
#include "gc/shenandoah/shenandoahCracHeap.hpp"
#include "gc/shenandoah/shenandoahHeap.inline.hpp"
#include "gc/shenandoah/shenandoahHeapRegion.inline.hpp"
#include "gc/shenandoah/shenandoahOldGeneration.hpp"
#include "gc/shenandoah/shenandoahYoungGeneration.hpp"

MemRegion ShenandoahCracHeap::reservation() const {
  return ShenandoahHeap::heap()->reserved_region();
}

void ShenandoahCracHeap::iterate_unused(UnusedMemoryClosure* closure) const {
  ShenandoahHeap* const heap = ShenandoahHeap::heap();
  // Keeps regions from being allocated in or uncommitted.
  ShenandoahHeapLocker locker(heap->lock());
  // A cycle that has begun since the full collection may still read its trash.
  const bool idle = heap->is_idle();
  const size_t bitmap_bytes = ShenandoahHeapRegion::region_size_bytes() / ShenandoahMarkBitMap::heap_map_factor();

  for (size_t i = 0; i < heap->num_regions(); i++) {
    const ShenandoahHeapRegion* region = heap->get_region(i);
    if (region->is_committed()) {
      closure->do_range(idle && region->is_trash() ? region->bottom() : region->top(), region->end());
    }
    // Nothing is marked in an empty region, but pretouching has made its part of the bitmap resident.
    if (idle && region->is_empty_committed()) {
      const char* bitmap = (const char*)heap->_bitmap_region.start();
      closure->do_range(bitmap + i * bitmap_bytes, bitmap + (i + 1) * bitmap_bytes);
    }
  }

  if (idle) {
    UnusedMemory::in_task_queues(heap->global_generation()->task_queues(), closure);
    if (heap->mode()->is_generational()) {
      UnusedMemory::in_task_queues(heap->young_generation()->task_queues(), closure);
      UnusedMemory::in_task_queues(heap->old_generation()->task_queues(), closure);
    }
  }
}
