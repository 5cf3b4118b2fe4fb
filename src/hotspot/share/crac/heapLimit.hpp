// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_HEAPLIMIT_HPP
#define SHARE_CRAC_HEAPLIMIT_HPP

#include "memory/allStatic.hpp"
#include "utilities/globalDefinitions.hpp"

class MemoryPool;
class outputStream;

// How much of its reservation the heap may use. A restore moves that, and MaxHeapSize follows.
class HeapLimit : AllStatic {
  friend class VM_LimitHeap;
  static bool set(size_t bytes, outputStream* error);

public:
  // Before ergonomics.
  static void note_arguments();
  // Once the VM runs. Applies CRaCHeapLimitBeforeCheckpoint.
  static void initialize();

  static size_t reserved();

  // What a restore command can ask for. A size wins.
  static void ask_for_size(size_t bytes);
  static void ask_for_percentage(double percentage);
  static void ask_for_initial_size(size_t bytes);
  static void ask_for_initial_percentage(double percentage);
  // At the safepoint of a restore, after the checkpoint's collection.
  static bool apply(outputStream* error);

  // For the collectors.
  struct Generations {
    size_t young, old;
  };
  // Divides a limit as the reservation is divided, as far as the live data allows. Returns false if it does not fit.
  static bool divide(size_t limit, size_t live, Generations reserved, Generations* result);
  static void report(MemoryPool* pool, size_t max_size);
};

#endif // SHARE_CRAC_HEAPLIMIT_HPP
