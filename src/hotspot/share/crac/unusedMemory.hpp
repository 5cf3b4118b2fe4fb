// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_UNUSEDMEMORY_HPP
#define SHARE_CRAC_UNUSEDMEMORY_HPP

#include "memory/allStatic.hpp"
#include "memory/memRegion.hpp"

// Gets ranges whose content nothing will read before it is written again. It
// must be done with a range when it returns: the caller may hold a lock on it.
class UnusedMemoryClosure {
public:
  virtual void do_range(const void* start, const void* end) = 0;
};

// Where the JVM's committed but unused memory is. All of this runs at a safepoint.
class UnusedMemory : AllStatic {
public:
  // With the collector's side structures that may hold zeros.
  static void in_heap(UnusedMemoryClosure* closure);
  static void in_metaspace(UnusedMemoryClosure* closure);
  static void in_code_cache(UnusedMemoryClosure* closure);

  // Returns the pooled chunks of arenas to malloc. Defined in arena.cpp.
  static void free_arena_chunks();
};

#endif // SHARE_CRAC_UNUSEDMEMORY_HPP
