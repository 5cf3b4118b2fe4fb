// SPDX-License-Identifier: GPL-2.0-only

#include "crac/fullCollection.hpp"
#include "gc/shared/collectedHeap.hpp"
#include "gc/shared/gc_globals.hpp"
#include "memory/universe.hpp"
#include "runtime/atomic.hpp"
#include "runtime/flags/flagSetting.hpp"
#include "runtime/semaphore.inline.hpp"
#include "services/memoryManager.hpp"
#include "services/memoryService.hpp"
#include "utilities/autoRestore.hpp"

// Two threads that each save and restore the flags could leave them changed.
static Semaphore flags_lock(1);

static volatile bool keeps_committed = false;

bool FullCollection::claim_keeps_committed() {
  return Atomic::cmpxchg(&keeps_committed, true, false);
}

class CollectionSettings : public StackObj {
  FlagSetting _explicit_gc { DisableExplicitGC, false };
  FlagSetting _stop_the_world { ExplicitGCInvokesConcurrent, false };
  AutoModifyRestore<uint> _no_dead_wood { MarkSweepDeadRatio, 0 };
  AutoModifyRestore<uintx> _no_growing { MinHeapFreeRatio, 0 };
  AutoModifyRestore<uintx> _no_shrinking { MaxHeapFreeRatio, 100 };
  PARALLELGC_ONLY(FlagSetting _compact_all { UseMaximumCompactionOnSystemGC COMMA true };)
  ZGC_ONLY(AutoModifyRestore<double> _relocate_all { ZFragmentationLimit COMMA 0.0 };)
  GrowableArrayCHeap<GCMemoryManager*, mtGC> _silenced;

public:
  // Listeners would hear of the collection in every copy.
  CollectionSettings() {
    for (int i = 0; i < MemoryService::num_memory_managers(); i++) {
      GCMemoryManager* const manager = static_cast<GCMemoryManager*>(MemoryService::get_memory_manager(i));
      if (manager->is_gc_memory_manager() && manager->is_notification_enabled()) {
        manager->set_notification_enabled(false);
        _silenced.append(manager);
      }
    }
  }

  ~CollectionSettings() {
    for (GCMemoryManager* manager : _silenced) {
      manager->set_notification_enabled(true);
    }
  }
};

void FullCollection::now() {
  if (UseEpsilonGC) {
    return;
  }
  flags_lock.wait_with_safepoint_check(JavaThread::current());
  {
    CollectionSettings settings;
    Atomic::store(&keeps_committed, true);
    Universe::heap()->collect(GCCause::_dcmd_gc_run);
  }
  flags_lock.signal();
}

void FullCollection::before_safepoint() {
  if (UseZGC || UseShenandoahGC) {
    now();
  }
}

// Settings that another thread has made are nested around these.
void FullCollection::at_safepoint() {
  if (UseSerialGC || UseParallelGC || UseG1GC) {
    CollectionSettings settings;
    GCCauseSetter cause(Universe::heap(), GCCause::_dcmd_gc_run);
    Universe::heap()->do_full_collection(false /* clear_all_soft_refs */);
  }
}
