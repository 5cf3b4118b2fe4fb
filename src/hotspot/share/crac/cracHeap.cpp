// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracHeap.hpp"
#include "gc/shared/gc_globals.hpp"
#include "utilities/macros.hpp"
#if INCLUDE_EPSILONGC
#include "gc/epsilon/epsilonCracHeap.hpp"
#endif
#if INCLUDE_G1GC
#include "gc/g1/g1CracHeap.hpp"
#endif
#if INCLUDE_PARALLELGC
#include "gc/parallel/parallelCracHeap.hpp"
#endif
#if INCLUDE_SERIALGC
#include "gc/serial/serialCracHeap.hpp"
#endif
#if INCLUDE_SHENANDOAHGC
#include "gc/shenandoah/shenandoahCracHeap.hpp"
#endif
#if INCLUDE_ZGC
#include "gc/z/zCracHeap.hpp"
#endif

template <typename Heap>
static const CracHeap* instance() {
  static const Heap heap{};
  return &heap;
}

const CracHeap* CracHeap::heap() {
  EPSILONGC_ONLY(if (UseEpsilonGC) return instance<EpsilonCracHeap>();)
  G1GC_ONLY(if (UseG1GC) return instance<G1CracHeap>();)
  PARALLELGC_ONLY(if (UseParallelGC) return instance<ParallelCracHeap>();)
  SERIALGC_ONLY(if (UseSerialGC) return instance<SerialCracHeap>();)
  SHENANDOAHGC_ONLY(if (UseShenandoahGC) return instance<ShenandoahCracHeap>();)
  ZGC_ONLY(if (UseZGC) return instance<ZCracHeap>();)
  fatal("this collector has no CracHeap");
}
