// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_GC_SERIAL_SERIALUNUSEDMEMORY_HPP
#define SHARE_GC_SERIAL_SERIALUNUSEDMEMORY_HPP

#include "memory/allStatic.hpp"

class UnusedMemoryClosure;

class SerialUnusedMemory : AllStatic {
public:
  static void iterate(UnusedMemoryClosure* closure);
};

#endif // SHARE_GC_SERIAL_SERIALUNUSEDMEMORY_HPP
