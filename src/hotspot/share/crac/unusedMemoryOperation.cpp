// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracAsserts.hpp"
#include "crac/fullCollection.hpp"
#include "crac/mallocHeaps.hpp"
#include "crac/unusedMemory.hpp"
#include "crac/unusedMemoryOperation.hpp"
#include "runtime/os.hpp"

VM_UnusedMemoryOperation::VM_UnusedMemoryOperation(MemoryReleaser::Mode mode) :
  VM_GC_Operation(0, GCCause::_dcmd_gc_run, 0, true /* full */),
  _mode(mode) {}

bool VM_UnusedMemoryOperation::doit_prologue() {
  FullCollection::before_safepoint();
  return VM_GC_Operation::doit_prologue();
}

void VM_UnusedMemoryOperation::collect_and_release(outputStream* report) {
  assert_heap_locked_at_safepoint();
  FullCollection::at_safepoint();
  UnusedMemory::free_arena_chunks();
  if (_mode == MemoryReleaser::Mode::none) {
    report->print("Unused memory was left as it is");
    return;
  }

  MemoryReleaser releaser(_mode);
  auto release = [&](const char* part, void (*iterate)(UnusedMemoryClosure*)) {
    iterate(&releaser);
    report->print(" %s %.1f MiB", part, (double)releaser.take_count() / M);
  };
  report->print(_mode == MemoryReleaser::Mode::zero ? "Zeroed:" : "Unmapped:");
  release("heap", UnusedMemory::in_heap);
  report->put(',');
  release("metaspace", UnusedMemory::in_metaspace);
  report->put(',');
  release("code cache", UnusedMemory::in_code_cache);
}

void VM_UnusedMemoryOperation::trim_native_heap(bool zero_first) {
  assert_vm_thread_at_safepoint();
  if (_mode == MemoryReleaser::Mode::none || !os::can_trim_native_heap()) {
    return;
  }
  if (zero_first && _mode == MemoryReleaser::Mode::zero) {
    MallocHeaps::zero_free_memory();
  }
  os::trim_native_heap();
}
