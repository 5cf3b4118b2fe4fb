// SPDX-License-Identifier: GPL-2.0-only

#include "crac/fullCollection.hpp"
#include "gc/shared/collectedHeap.hpp"
#include "gc/shared/gc_globals.hpp"
#include "memory/universe.hpp"
#include "runtime/atomic.hpp"
#include "runtime/flags/flagSetting.hpp"
#include "runtime/semaphore.inline.hpp"
#include "utilities/autoRestore.hpp"

// Two threads that each save and restore the flags could leave them changed.
static Semaphore flags_lock(1);

static volatile bool keeps_committed = false;

bool FullCollection::claim_keeps_committed() {
  return Atomic::cmpxchg(&keeps_committed, true, false);
}

void FullCollection::before_safepoint() {
  if (!UseZGC && !UseShenandoahGC) {
    return;
  }
  flags_lock.wait_with_safepoint_check(JavaThread::current());
  {
    FlagSetting explicit_gc(DisableExplicitGC, false);
    FlagSetting stop_the_world(ExplicitGCInvokesConcurrent, false);
    ZGC_ONLY(AutoModifyRestore<double> relocate_all(ZFragmentationLimit, 0.0);)
    Atomic::store(&keeps_committed, true);
    Universe::heap()->collect(GCCause::_dcmd_gc_run);
  }
  flags_lock.signal();
}

void FullCollection::at_safepoint() {
  if (!UseSerialGC && !UseParallelGC && !UseG1GC) {
    return;
  }
  AutoModifyRestore<uint> no_dead_wood(MarkSweepDeadRatio, 0);
  AutoModifyRestore<uintx> no_growing(MinHeapFreeRatio, 0);
  AutoModifyRestore<uintx> no_shrinking(MaxHeapFreeRatio, 100);
  PARALLELGC_ONLY(FlagSetting compact_all(UseMaximumCompactionOnSystemGC, true);)

  GCCauseSetter cause(Universe::heap(), GCCause::_dcmd_gc_run);
  Universe::heap()->do_full_collection(false /* clear_all_soft_refs */);
}
