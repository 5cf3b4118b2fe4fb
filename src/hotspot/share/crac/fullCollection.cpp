// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracAsserts.hpp"
#include "crac/cracHeap.hpp"
#include "crac/fullCollection.hpp"
#include "gc/shared/collectedHeap.hpp"
#include "memory/universe.hpp"
#include "runtime/atomic.hpp"
#include "runtime/semaphore.inline.hpp"
#include "services/memoryManager.hpp"
#include "services/memoryService.hpp"

// The cause that every collector takes a request for. One that jcmd GC.run makes meanwhile is served like ours.
static const GCCause::Cause our_cause = GCCause::_dcmd_gc_run;

// Two threads that each silence the listeners could leave them so.
static Semaphore requests_lock(1);

static volatile int requests = 0;
static volatile bool keeps_committed = false;

bool FullCollection::claim_keeps_committed() {
  return Atomic::cmpxchg(&keeps_committed, true, false);
}

bool FullCollection::is(GCCause::Cause cause) {
  return cause == our_cause && Atomic::load(&requests) > 0;
}

class CollectionRequest : public StackObj {
  GrowableArrayCHeap<GCMemoryManager*, mtGC> _silenced;

public:
  // Listeners would hear of the collection in every copy.
  CollectionRequest() {
    Atomic::inc(&requests);
    for (int i = 0; i < MemoryService::num_memory_managers(); i++) {
      GCMemoryManager* const manager = static_cast<GCMemoryManager*>(MemoryService::get_memory_manager(i));
      if (manager->is_gc_memory_manager() && manager->is_notification_enabled()) {
        manager->set_notification_enabled(false);
        _silenced.append(manager);
      }
    }
  }

  ~CollectionRequest() {
    Atomic::dec(&requests);
    for (GCMemoryManager* manager : _silenced) {
      manager->set_notification_enabled(true);
    }
  }
};

void FullCollection::now() {
  assert_java_thread_in_vm();
  if (CracHeap::heap()->full_collection() == CracHeap::Collection::never) {
    return;
  }
  requests_lock.wait_with_safepoint_check(JavaThread::current());
  {
    CollectionRequest request;
    Atomic::store(&keeps_committed, true);
    Universe::heap()->collect(our_cause);
  }
  requests_lock.signal();
}

void FullCollection::before_safepoint() {
  if (CracHeap::heap()->full_collection() == CracHeap::Collection::concurrent) {
    now();
  }
}

// A request of another thread is nested around this one.
void FullCollection::at_safepoint() {
  assert_heap_locked_at_safepoint();
  if (CracHeap::heap()->full_collection() == CracHeap::Collection::at_safepoint) {
    CollectionRequest request;
    GCCauseSetter cause(Universe::heap(), our_cause);
    Universe::heap()->do_full_collection(false /* clear_all_soft_refs */);
  }
}
