// SPDX-License-Identifier: GPL-2.0-only

#include "code/codeCache.hpp"
#include "crac/cracAsserts.hpp"
#include "crac/cracHeap.hpp"
#include "crac/cracMessage.hpp"
#include "crac/cracRanges.hpp"
#include "crac/mallocHeaps.hpp"
#include "gc/shared/cardTable.hpp"
#include "gc/shared/cardTableBarrierSet.hpp"
#include "gc/shared/collectedHeap.hpp"
#include "gc/shared/gc_globals.hpp"
#include "memory/heap.hpp"
#include "memory/metaspace/virtualSpaceList.hpp"
#include "memory/universe.hpp"
#include "runtime/mutexLocker.hpp"
#include "runtime/os.hpp"
#include "runtime/perfMemory.hpp"
#include "runtime/thread.hpp"
#include "runtime/threads.hpp"
#include "utilities/macros.hpp"

// The VM gives memory back by mapping over it, and never takes MADV_DONTNEED
// for a way to zero it. So all that it reserves itself can be mapped from the image.
static const char* const map = "map";

static AddressRange restorer = { 0, 0 };

void CracRanges::adopt(const CracMessage& message) {
  if (sscanf(message.get(CRAC_KEY_RESTORER), CRAC_AREA_FORMAT, &restorer.start, &restorer.end) != 2) {
    restorer = { 0, 0 };
  }
}

void CracRanges::add(AddressRange range, const char* kind, const char* policy) {
  const AddressRange pages = range.pages(os::vm_page_size());
  if (!pages.is_empty()) {
    _entries.append({ pages, kind, policy });
  }
}

void CracRanges::add_heap() {
  const MemRegion heap = CracHeap::heap()->reservation();
  add(AddressRange::of(heap.start(), heap.end()), "heap", UseTransparentHugePages ? "huge" : map);

  if (BarrierSet::barrier_set()->is_a(BarrierSet::CardTableBarrierSet)) {
    const CardTable* cards = barrier_set_cast<CardTableBarrierSet>(BarrierSet::barrier_set())->card_table();
    add(AddressRange::of(cards->byte_for(heap.start()), cards->byte_after(heap.last())), "heap", map);
  }
}

void CracRanges::add_metaspace() {
  using namespace metaspace;
  MutexLocker locker(Metaspace_lock, Mutex::_no_safepoint_check_flag);
  const VirtualSpaceList* const lists[] = { VirtualSpaceList::vslist_nonclass(), VirtualSpaceList::vslist_class() };
  for (const VirtualSpaceList* list : lists) {
    for (const VirtualSpaceNode* node = list == nullptr ? nullptr : list->_first_node; node != nullptr;
         node = node->next()) {
      add(AddressRange::of(node->base(), node->base() + node->word_size()), "metaspace", map);
    }
  }
  CDS_ONLY(add(AddressRange::of(MetaspaceObj::shared_metaspace_base(), MetaspaceObj::shared_metaspace_top()),
               "metaspace", map);)
}

void CracRanges::add_all() {
  assert_vm_thread_at_safepoint();
  add_heap();
  add_metaspace();
  for (const CodeHeap* heap : *CodeCache::heaps()) {
    add(AddressRange::of(heap->low_boundary(), heap->high_boundary()), "code", map);
  }
  MallocHeaps::add_to(this);
  add(own_data(), "other", map);
  add(restorer, CRAC_RESTORER_KIND, "drop");

  class Stacks : public ThreadClosure {
    CracRanges* const _ranges;
  public:
    explicit Stacks(CracRanges* ranges) : _ranges(ranges) {}
    void do_thread(Thread* thread) override {
      if (thread->stack_size() > 0) {
        _ranges->add(AddressRange::of(thread->stack_end(), thread->stack_base()), "stack", "stack");
      }
    }
  } stacks(this);
  Threads::threads_do(&stacks);

  // Its file is named after the pid, and goes away with the process.
  add(AddressRange::of(PerfMemory::start(), PerfMemory::end()), "counters", "capture");
}

const GrowableArrayView<CracRanges::Entry>& CracRanges::finish() {
  _entries.sort([](Entry* a, Entry* b) {
    return a->range.start < b->range.start ? -1 : a->range.start > b->range.start ? 1 : 0;
  });
  int kept = 0;
  uintptr_t covered = 0;
  for (int i = 0; i < _entries.length(); i++) {
    const Entry entry = _entries.at(i);
    const bool meets_next = i + 1 < _entries.length() && _entries.at(i + 1).range.start < entry.range.end;
    if (covered <= entry.range.start && !meets_next) {
      _entries.at_put(kept++, entry);
    }
    covered = MAX2(covered, entry.range.end);
  }
  _entries.trunc_to(kept);
  return _entries;
}

void CracRanges::write(CracMessage* message) {
  for (const Entry& entry : finish()) {
    message->add(CRAC_KEY_RANGE, CRAC_RANGE_FORMAT, entry.range.start, entry.range.end, entry.kind, entry.policy);
  }
}
