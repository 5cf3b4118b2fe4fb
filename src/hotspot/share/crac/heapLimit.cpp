// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracAsserts.hpp"
#include "crac/cracHeap.hpp"
#include "crac/crac_globals.hpp"
#include "crac/heapLimit.hpp"
#include "crac/unusedMemoryOperation.hpp"
#include "gc/shared/collectedHeap.hpp"
#include "gc/shared/gcArguments.hpp"
#include "gc/shared/gc_globals.hpp"
#include "gc/shared/genArguments.hpp"
#include "jvm_io.h"
#include "memory/universe.hpp"
#include "runtime/atomic.hpp"
#include "runtime/globals_extension.hpp"
#include "runtime/java.hpp"
#include "runtime/vmThread.hpp"
#include "services/memoryPool.hpp"
#include "utilities/defaultStream.hpp"

static size_t reserved_size;
// What the heap is to have in a copy. Without a size, it follows the memory.
static size_t fixed_size;
static size_t default_size, least_size;
static bool fixed_memory;
// By the current restore command.
static size_t asked_size;
static bool asked_percentage;
static size_t asked_initial_size;
static bool asked_initial_percentage;

void HeapLimit::note_arguments() {
  assert_before_other_threads();
  if (FLAG_IS_DEFAULT(MaxHeapSize)) {
    default_size = MaxHeapSize;
  } else {
    fixed_size = MaxHeapSize;
  }
  least_size = MAX2(InitialHeapSize, MinHeapSize);
  fixed_memory = !FLAG_IS_DEFAULT(MaxRAM);
}

static size_t share_of_memory(double percentage) {
  const double memory = fixed_memory ? (double)MaxRAM : (double)os::physical_memory();
  return (size_t)(memory * percentage / 100);
}

// As Arguments::set_heap_size has it. The reservation stands for its upper bounds.
static size_t ergonomic_size() {
  const size_t small = share_of_memory(MinRAMPercentage);
  const size_t usual = share_of_memory(MaxRAMPercentage);
  return MAX2(small < default_size ? small : MAX2(usual, default_size), least_size);
}

static bool has_set_soft_limit;

// Whether a heap that can only aim at a size may do so in the place of a limit. Nobody has asked for the size that
// follows the memory, and a host with a little less of that is no reason to refuse.
static bool may_exceed(size_t bytes, bool asked) {
  return align_up(bytes, HeapAlignment) >= MaxHeapSize || (!asked && MaxHeapSize <= MAX2((size_t)os::physical_memory() / 2, bytes + bytes / 16));
}

bool HeapLimit::set(size_t bytes, outputStream* error) {
  assert_heap_locked_at_safepoint();
  bytes = MIN2(align_up(MIN2(bytes, reserved_size), HeapAlignment), reserved_size);
  if (!CracHeap::heap()->can_set_limit()) {
    // A soft limit that an option has set stays.
    if (bytes < SoftMaxHeapSize || has_set_soft_limit) {
      has_set_soft_limit = bytes < MaxHeapSize;
      Atomic::store(&SoftMaxHeapSize, bytes);
    }
    return true;
  } else if (bytes == MaxHeapSize) {
    return true;
  } else if (!CracHeap::heap()->set_limit(bytes)) {
    error->print("a heap of %zu MiB is too small for the %zu MiB of live objects", bytes / M, Universe::heap()->used() / M + 1);
    return false;
  }
  MaxHeapSize = SoftMaxHeapSize = bytes;
  MinHeapSize = MIN2(MinHeapSize, bytes);
  return true;
}

class VM_LimitHeap : public VM_UnusedMemoryOperation {
public:
  stringStream error;

  VM_LimitHeap() : VM_UnusedMemoryOperation(MemoryReleaser::Mode::none) {}

  void doit() override {
    stringStream report;
    collect_and_release(&report);
    HeapLimit::set(CRaCHeapLimitBeforeCheckpoint, &error);
  }
};

void HeapLimit::initialize() {
  assert_java_thread_in_vm();
  reserved_size = MaxHeapSize;
  if (CRaCHeapLimitBeforeCheckpoint != 0) {
    if (!CracHeap::heap()->can_set_limit()) {
      jio_fprintf(defaultStream::error_stream(), "Warning: CRaCHeapLimitBeforeCheckpoint is only the heap's SoftMaxHeapSize: "
                  "the collector %s cannot change its limit\n", Universe::heap()->name());
    }
    VM_LimitHeap operation;
    VMThread::execute(&operation);
    if (operation.error.size() > 0) {
      vm_exit_during_initialization("Invalid -XX:CRaCHeapLimitBeforeCheckpoint", operation.error.base());
    }
  }
}

size_t HeapLimit::reserved() {
  return reserved_size;
}

void HeapLimit::ask_for_size(size_t bytes) {
  asked_size = bytes;
}

void HeapLimit::ask_for_percentage(double percentage) {
  MaxRAMPercentage = percentage;
  asked_percentage = true;
}

void HeapLimit::ask_for_initial_size(size_t bytes) {
  asked_initial_size = bytes;
}

void HeapLimit::ask_for_initial_percentage(double percentage) {
  InitialRAMPercentage = percentage;
  asked_initial_percentage = true;
}

// Within the limit. A heap that is larger already stays so.
static void apply_initial_size() {
  if (asked_initial_size == 0 && !asked_initial_percentage) {
    return;
  }
  const size_t bytes = asked_initial_size != 0 ? asked_initial_size : share_of_memory(InitialRAMPercentage);
  InitialHeapSize = MIN2(align_up(MIN2(bytes, MaxHeapSize), HeapAlignment), MaxHeapSize);
  MinHeapSize = asked_initial_size != 0 ? InitialHeapSize : MIN2(MinHeapSize, InitialHeapSize);
  if (InitialHeapSize > Universe::heap()->capacity()) {
    CracHeap::heap()->grow_to(InitialHeapSize);
  }
  asked_initial_size = 0;
  asked_initial_percentage = false;
}

bool HeapLimit::apply(outputStream* error) {
  assert_heap_locked_at_safepoint();
  const bool asked = asked_size != 0 || asked_percentage;
  if (asked) {
    fixed_size = asked_size;
    least_size = asked_size = 0;
    asked_percentage = false;
  }
  const size_t bytes = fixed_size != 0 ? fixed_size : MAX2(ergonomic_size(), asked_initial_size);
  if (asked && bytes > reserved_size) {
    jio_fprintf(defaultStream::error_stream(), "Warning: the heap gets %zu MiB and not %zu, because the image has reserved "
                "no more. Give a larger -Xmx to the JVM that takes the checkpoint\n", reserved_size / M, bytes / M);
  }
  if (!CracHeap::heap()->can_set_limit() && !may_exceed(bytes, asked)) {
    error->print("the heap is to have at most %zu MiB, and the collector %s cannot lower its limit of %zu MiB: give that "
                 "-Xmx to the JVM that takes the checkpoint", bytes / M, Universe::heap()->name(), MaxHeapSize / M);
    return false;
  } else if (!set(bytes, error)) {
    error->print(fixed_size != 0 ? "; give a larger -Xmx" : "; give more memory, -Xmx or a larger -XX:MaxRAMPercentage");
    return false;
  }
  apply_initial_size();
  return true;
}

bool HeapLimit::divide(size_t limit, size_t live, Generations reserved, Generations* result) {
  if (limit >= reserved.young + reserved.old) {
    *result = reserved;
    return true;
  }
  const size_t least_young = MIN2(align_up(MAX2(3 * SpaceAlignment, limit / 16), GenAlignment), reserved.young);
  const double share = (double)reserved.young / (double)(reserved.young + reserved.old);
  const size_t young = MAX2(align_down((size_t)((double)limit * share), GenAlignment), least_young);
  result->old = MIN2(MAX2(limit - MIN2(young, limit), align_up(live + live / 16, GenAlignment)), reserved.old);
  result->young = MIN2(limit - MIN2(result->old, limit), reserved.young);
  return result->old >= live && result->young >= least_young;
}

void HeapLimit::report(MemoryPool* pool, size_t max_size) {
  pool->_max_size = max_size;
}
