// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_UNUSEDMEMORYOPERATION_HPP
#define SHARE_CRAC_UNUSEDMEMORYOPERATION_HPP

#include "crac/memoryReleaser.hpp"
#include "gc/shared/gcVMOperations.hpp"

class outputStream;

// A safepoint in which the heap is collected, and all unused memory is unmapped or zeroed.
class VM_UnusedMemoryOperation : public VM_GC_Operation {
  const MemoryReleaser::Mode _mode;

protected:
  void collect_and_release(outputStream* report);
  void trim_native_heap(bool zero_first);

  bool skip_operation() const override { return false; }

public:
  explicit VM_UnusedMemoryOperation(MemoryReleaser::Mode mode);

  VMOp_Type type() const override { return VMOp_Crac; }
  bool doit_prologue() override;
};

// System.zero_unused_memory
class VM_ZeroUnusedMemory : public VM_UnusedMemoryOperation {
  outputStream* const _report;

public:
  explicit VM_ZeroUnusedMemory(outputStream* report) :
    VM_UnusedMemoryOperation(MemoryReleaser::Mode::zero), _report(report) {}

  const char* name() const override { return "ZeroUnusedMemory"; }
  void doit() override              { collect_and_release(_report); }
};

#endif // SHARE_CRAC_UNUSEDMEMORYOPERATION_HPP
