// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_FULLCOLLECTION_HPP
#define SHARE_CRAC_FULLCOLLECTION_HPP

#include "gc/shared/gcCause.hpp"
#include "memory/allStatic.hpp"
#include "utilities/macros.hpp"

// A collection that leaves as little garbage as the collector can, keeps the
// heap's committed size, and ignores the flags that weaken System.gc().
class FullCollection : AllStatic {
public:
  // What the collectors ask about the collection that they are to run.
  static bool is(GCCause::Cause cause) NOT_CRAC_RETURN_(false);

  // On a Java thread.
  static void now();

  // Collects if the collector does that in its own threads.
  static void before_safepoint();

  // Collects otherwise, so that no thread allocates afterwards. Needs the Heap_lock.
  static void at_safepoint();

  // Shenandoah uncommits after an explicit collection, when its requester has
  // already gone on. Returns true once for each collection that was ours.
  static bool claim_keeps_committed() NOT_CRAC_RETURN_(false);
};

#endif // SHARE_CRAC_FULLCOLLECTION_HPP
