// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_MEMORYRELEASER_HPP
#define SHARE_CRAC_MEMORYRELEASER_HPP

#include "crac/memoryMap.hpp"
#include "crac/unusedMemory.hpp"

// Makes unused memory read as zeros. It stays committed and keeps its
// protection, and no page becomes resident that was not.
class MemoryReleaser : public StackObj, public UnusedMemoryClosure {
public:
  enum class Mode {
    none,
    unmap,  // gives whole pages back to the kernel
    zero    // leaves them in place, for a snapshot of the machine
  };

private:
  const Mode _mode;
  const size_t _page_size;
  const MemoryMap _map;
  size_t _count;

  void release(AddressRange range, const MemoryMap::Mapping& mapping);
  bool unmap(AddressRange pages, const MemoryMap::Mapping& mapping);
  void zero_resident(AddressRange range, const MemoryMap::Mapping& mapping);

public:
  explicit MemoryReleaser(Mode mode);

  // Skips what is not mapped writable, so a range may span uncommitted memory.
  void do_range(const void* start, const void* end) override;

  // The bytes that were unmapped, or that had to be zeroed, since the last call.
  size_t take_count();
};

#endif // SHARE_CRAC_MEMORYRELEASER_HPP
