// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_GC_G1_G1UNUSEDMEMORY_HPP
#define SHARE_GC_G1_G1UNUSEDMEMORY_HPP

#include "memory/allStatic.hpp"

class UnusedMemoryClosure;

// Must directly follow a full collection, in the same safepoint.
class G1UnusedMemory : AllStatic {
public:
  static void iterate(UnusedMemoryClosure* closure);
};

#endif // SHARE_GC_G1_G1UNUSEDMEMORY_HPP
