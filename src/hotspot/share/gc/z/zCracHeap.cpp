// SPDX-License-Identifier: GPL-2.0-only

#include "crac/unusedMemory.hpp"
#include "gc/z/zAddress.inline.hpp"
#include "gc/z/zArray.inline.hpp"
#include "gc/z/zCracHeap.hpp"
#include "gc/z/zDriver.hpp"
#include "gc/z/zHeap.inline.hpp"
#include "gc/z/zLock.inline.hpp"
#include "gc/z/zPage.inline.hpp"
#include "gc/z/zPageAllocator.inline.hpp"
#include "gc/z/zPageTable.inline.hpp"
#include "gc/z/zValue.inline.hpp"
#include "gc/z/zVirtualMemory.inline.hpp"

static void do_offsets(UnusedMemoryClosure* closure, uintptr_t start, uintptr_t end) {
  closure->do_range((void*)(ZAddressHeapBase + start), (void*)(ZAddressHeapBase + end));
}

void ZCracHeap::iterate_cache(UnusedMemoryClosure* closure) {
  ZPageAllocator& allocator = ZHeap::heap()->_page_allocator;
  ZLocker<ZLock> locker(&allocator._lock);

  ZPerNUMAIterator<ZPartition> partitions(&allocator._partitions);
  for (ZPartition* partition; partitions.next(&partition);) {
    // The cache keeps its nodes inside the memory that it holds, so that has to come out first.
    ZArray<ZVirtualMemory> cached;
    partition->_cache.remove_discontiguous(partition->_max_capacity, &cached);
    for (const ZVirtualMemory& vmem : cached) {
      do_offsets(closure, untype(vmem.start()), untype(vmem.end()));
    }
    for (const ZVirtualMemory& vmem : cached) {
      partition->_cache.insert(vmem);
    }
  }
}

void ZCracHeap::iterate_page_tails(UnusedMemoryClosure* closure) {
  ZPageTableIterator pages(&ZHeap::heap()->_page_table);
  for (ZPage* page; pages.next(&page);) {
    do_offsets(closure, untype(page->top()), untype(page->end()));
  }
}

void ZCracHeap::iterate_unused(UnusedMemoryClosure* closure) const {
  iterate_cache(closure);

  // A running cycle frees pages, and relocates in place with live objects above
  // the top. One that starts now does neither before this safepoint ends.
  if (!ZDriver::minor()->is_busy() && !ZDriver::major()->is_busy()) {
    iterate_page_tails(closure);
  }
}
