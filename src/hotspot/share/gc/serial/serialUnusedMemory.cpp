// SPDX-License-Identifier: GPL-2.0-only

#include "crac/unusedMemory.hpp"
#include "gc/serial/defNewGeneration.hpp"
#include "gc/serial/serialHeap.hpp"
#include "gc/serial/serialUnusedMemory.hpp"
#include "gc/serial/tenuredGeneration.hpp"
#include "gc/shared/space.hpp"

void SerialUnusedMemory::iterate(UnusedMemoryClosure* closure) {
  const SerialHeap* const heap = SerialHeap::heap();
  const DefNewGeneration* const young = heap->young_gen();
  const ContiguousSpace* const spaces[] = { young->eden(), young->from(), young->to(), heap->old_gen()->space() };
  for (const ContiguousSpace* space : spaces) {
    closure->do_range(space->top(), space->end());
  }
}
