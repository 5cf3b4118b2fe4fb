// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_GC_PARALLEL_PARALLELUNUSEDMEMORY_HPP
#define SHARE_GC_PARALLEL_PARALLELUNUSEDMEMORY_HPP

#include "memory/allStatic.hpp"

class UnusedMemoryClosure;

class ParallelUnusedMemory : AllStatic {
public:
  static void iterate(UnusedMemoryClosure* closure);
};

#endif // SHARE_GC_PARALLEL_PARALLELUNUSEDMEMORY_HPP
