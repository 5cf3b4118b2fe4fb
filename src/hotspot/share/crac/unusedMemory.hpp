// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_UNUSEDMEMORY_HPP
#define SHARE_CRAC_UNUSEDMEMORY_HPP

#include "gc/shared/taskqueue.hpp"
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
  template <class E, MemTag MT, unsigned int N>
  static void in_task_queue(const GenericTaskQueue<E, MT, N>* queue, UnusedMemoryClosure* closure) {
    if (queue->is_empty()) {
      closure->do_range(queue->_elems, queue->_elems + N);
    }
  }

public:
  // With the collector's side structures that may hold zeros.
  static void in_heap(UnusedMemoryClosure* closure);
  static void in_metaspace(UnusedMemoryClosure* closure);
  static void in_code_cache(UnusedMemoryClosure* closure);

  // A collector's queue is a ring. Left alone, it fills with spent tasks as its position moves on.
  template <typename QueueSet>
  static void in_task_queues(QueueSet* queues, UnusedMemoryClosure* closure) {
    for (uint i = 0; i < queues->size(); i++) {
      in_task_queue(queues->queue(i), closure);
    }
  }

  // Returns the pooled chunks of arenas to malloc. Defined in arena.cpp.
  static void free_arena_chunks();
};

#endif // SHARE_CRAC_UNUSEDMEMORY_HPP
