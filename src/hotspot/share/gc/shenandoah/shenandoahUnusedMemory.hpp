// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_GC_SHENANDOAH_SHENANDOAHUNUSEDMEMORY_HPP
#define SHARE_GC_SHENANDOAH_SHENANDOAHUNUSEDMEMORY_HPP

#include "memory/allStatic.hpp"

class UnusedMemoryClosure;

class ShenandoahUnusedMemory : AllStatic {
public:
  static void iterate(UnusedMemoryClosure* closure);
};

#endif // SHARE_GC_SHENANDOAH_SHENANDOAHUNUSEDMEMORY_HPP
