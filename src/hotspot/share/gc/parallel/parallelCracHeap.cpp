// SPDX-License-Identifier: GPL-2.0-only

#include "crac/fullCollection.hpp"
#include "crac/heapLimit.hpp"
#include "crac/unusedMemory.hpp"
#include "gc/parallel/mutableSpace.hpp"
#include "gc/parallel/parallelCracHeap.hpp"
#include "gc/parallel/parallelScavengeHeap.hpp"
#include "gc/parallel/psCompactionManager.inline.hpp"
#include "gc/parallel/psOldGen.hpp"
#include "gc/parallel/psPromotionManager.inline.hpp"
#include "gc/parallel/psYoungGen.hpp"
#include "gc/shared/genArguments.hpp"

MemRegion ParallelCracHeap::reservation() const {
  return ParallelScavengeHeap::heap()->reserved_region();
}

void ParallelCracHeap::iterate_unused(UnusedMemoryClosure* closure) const {
  const PSYoungGen* const young = ParallelScavengeHeap::young_gen();
  // With NUMA, eden's top is the highest of its nodes' tops.
  const MutableSpace* spaces[] = { young->eden_space(), young->from_space(), young->to_space() };

  // Resizing leaves gaps between the spaces, with whatever they held.
  const char* unused = young->virtual_space()->low();
  if (spaces[2]->bottom() < spaces[1]->bottom()) {
    swap(spaces[1], spaces[2]);
  }
  for (const MutableSpace* space : spaces) {
    closure->do_range(unused, space->bottom());
    unused = (const char*)space->top();
  }
  closure->do_range(unused, young->virtual_space()->high());

  const MutableSpace* const old = ParallelScavengeHeap::old_gen()->object_space();
  closure->do_range(old->top(), old->end());

  UnusedMemory::in_task_queues(PSPromotionManager::stack_array_depth(), closure);
  UnusedMemory::in_task_queues(ParCompactionManager::marking_stacks(), closure);
  UnusedMemory::in_task_queues(ParCompactionManager::region_task_queues(), closure);
}

// A generation grows as far as its space says that it is reserved.
static void end_after(PSVirtualSpace* space, size_t bytes) {
  space->set_reserved(space->low_boundary(), space->low_boundary() + bytes, space->special());
}

bool ParallelCracHeap::set_limit(size_t bytes) const {
  ParallelScavengeHeap* const heap = ParallelScavengeHeap::heap();
  PSYoungGen* const young = heap->young_gen();
  PSOldGen* const old = heap->old_gen();
  HeapLimit::Generations limit;
  if (!HeapLimit::divide(bytes, heap->used(), { MaxNewSize, MaxOldSize }, &limit)) {
    return false;
  }

  PSVirtualSpace* const space = young->virtual_space();
  // A full collection leaves in the young generation what the old one had no committed room for.
  if (space->committed_size() > limit.young && young->used_in_bytes() > 0) {
    end_after(old->virtual_space(), old->_max_gen_size = MaxOldSize);
    old->expand(young->used_in_bytes());
    FullCollection::at_safepoint();
  }
  if (space->committed_size() > limit.young) {
    if (young->used_in_bytes() > 0 || !young->to_space()->is_empty()) {
      return false;
    }
    space->shrink_by(space->committed_size() - limit.young);
    young->compute_initial_space_boundaries();
  }
  if (old->capacity_in_bytes() > limit.old) {
    old->shrink(old->capacity_in_bytes() - limit.old);
  }

  end_after(space, young->_max_gen_size = limit.young);
  end_after(old->virtual_space(), old->_max_gen_size = limit.old);
  young->_min_gen_size = MIN2(MinNewSize, limit.young);
  old->_min_gen_size = MIN2(old->_min_gen_size, limit.old);
  // A limit is lifted. Only scavenges grow the young generation, and there are none once the old one is full.
  if (space->committed_size() < young->_min_gen_size && young->used_in_bytes() == 0 && young->to_space()->is_empty() &&
      space->expand_by(young->_min_gen_size - space->committed_size())) {
    young->compute_initial_space_boundaries();
  }
  young->post_resize();
  young->update_counters();
  old->update_counters();
  return true;
}

void ParallelCracHeap::grow_to(size_t bytes) const {
  ParallelScavengeHeap* const heap = ParallelScavengeHeap::heap();
  PSYoungGen* const young = heap->young_gen();
  PSOldGen* const old = heap->old_gen();
  HeapLimit::Generations size;
  if (!HeapLimit::divide(bytes, heap->used(), { young->max_gen_size(), old->max_gen_size() }, &size)) {
    return;
  }
  PSVirtualSpace* const space = young->virtual_space();
  const bool is_empty = young->used_in_bytes() == 0 && young->to_space()->is_empty();
  if (size.young > space->committed_size() && is_empty && space->expand_by(size.young - space->committed_size())) {
    young->compute_initial_space_boundaries();
    young->post_resize();
  }
  if (size.old > old->capacity_in_bytes()) {
    old->expand(size.old - old->capacity_in_bytes());
  }
  young->update_counters();
  old->update_counters();
}
