// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_GC_Z_ZUNUSEDMEMORY_HPP
#define SHARE_GC_Z_ZUNUSEDMEMORY_HPP

#include "memory/allStatic.hpp"

class UnusedMemoryClosure;

class ZUnusedMemory : AllStatic {
  static void iterate_cache(UnusedMemoryClosure* closure);
  static void iterate_page_tails(UnusedMemoryClosure* closure);

public:
  static void iterate(UnusedMemoryClosure* closure);
};

#endif // SHARE_GC_Z_ZUNUSEDMEMORY_HPP
