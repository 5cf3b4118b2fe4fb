// SPDX-License-Identifier: GPL-2.0-only

#include "crac/unusedMemory.hpp"
#include "gc/parallel/mutableSpace.hpp"
#include "gc/parallel/parallelScavengeHeap.hpp"
#include "gc/parallel/parallelUnusedMemory.hpp"
#include "gc/parallel/psCompactionManager.inline.hpp"
#include "gc/parallel/psOldGen.hpp"
#include "gc/parallel/psPromotionManager.inline.hpp"
#include "gc/parallel/psYoungGen.hpp"

void ParallelUnusedMemory::iterate(UnusedMemoryClosure* closure) {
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
