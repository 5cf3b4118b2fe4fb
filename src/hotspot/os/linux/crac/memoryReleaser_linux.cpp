// SPDX-License-Identifier: GPL-2.0-only

#include "crac/memoryReleaser.hpp"
#include "runtime/os.hpp"
#include "utilities/debug.hpp"

#include <sys/mman.h>

using Backing = MemoryMap::Backing;

// To replace a part of a file's mapping splits it, also in each copy of the next image. Less than this is zeroed.
static const size_t least_replaced = 256 * K;

MemoryReleaser::MemoryReleaser(Mode mode) : _mode(mode), _page_size(os::vm_page_size()), _map(), _count(0) {}

size_t MemoryReleaser::take_count() {
  const size_t count = _count;
  _count = 0;
  return count;
}

bool MemoryReleaser::unmap(AddressRange pages, const MemoryMap::Mapping& mapping) {
  if (mapping.backing != Backing::private_file) {
    return ::madvise(pages.base(), pages.size(), mapping.backing == Backing::shared ? MADV_REMOVE : MADV_DONTNEED) == 0;
  }
  // MADV_DONTNEED would bring back the bytes of the file: after a restore, the image.
  void* fresh = ::mmap(pages.base(), pages.size(), mapping.protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
  if (fresh == MAP_FAILED) {
    // The old mapping may be gone by now.
    vm_exit_out_of_memory(pages.size(), OOM_MMAP_ERROR, "Failed to replace unused memory");
  }
  return true;
}

// Not writing to what is zero already keeps shared zero pages shared.
static size_t zero(AddressRange range) {
  char* const bytes = range.base();
  if (range.is_empty() || (bytes[0] == 0 && memcmp(bytes, bytes + 1, range.end - range.start - 1) == 0)) {
    return 0;
  }
  memset(bytes, 0, range.size());
  return range.size();
}

void MemoryReleaser::zero_resident(AddressRange range, const MemoryMap::Mapping& mapping) {
  unsigned char resident[4096];
  const size_t step = sizeof(resident) * _page_size;
  for (uintptr_t base = align_down(range.start, _page_size); !range.is_empty() && base < range.end; base += step) {
    const size_t count = align_up(MIN2(step, range.end - base), _page_size) / _page_size;
    // A page of a file has its content whether it is resident or not.
    if (mapping.backing == Backing::private_file || ::mincore((void*)base, count * _page_size, resident) != 0) {
      memset(resident, 1, count);
    }
    for (size_t i = 0, next; i < count; i = next) {
      const bool is_resident = (resident[i] & 1) != 0;
      for (next = i + 1; !is_resident && next < count && (resident[next] & 1) == 0; ) {
        next++;
      }
      const AddressRange run = range.intersection({ base + i * _page_size, base + next * _page_size });
      if (is_resident) {
        _count += zero(run);
      } else if (mapping.backing == Backing::anonymous && !run.pages(_page_size).is_empty()) {
        // It may be in swap.
        unmap(run.pages(_page_size), mapping);
      }
    }
  }
}

void MemoryReleaser::release(AddressRange range, const MemoryMap::Mapping& mapping) {
  const AddressRange pages = range.pages(_page_size);
  const bool should_unmap = mapping.backing == Backing::private_file ? pages.size() >= least_replaced : _mode == Mode::unmap;
  // Locked memory and parts of explicit huge pages cannot be unmapped.
  if (should_unmap && !pages.is_empty() && unmap(pages, mapping)) {
    _count += pages.size();
    zero_resident(range.head(_page_size), mapping);
    zero_resident(range.tail(_page_size), mapping);
  } else {
    zero_resident(range, mapping);
  }
}

void MemoryReleaser::do_range(const void* start, const void* end) {
  _map.for_each_part(AddressRange::of(start, end), [&](AddressRange part, const MemoryMap::Mapping& mapping) {
    if ((mapping.protection & PROT_WRITE) != 0) {
      release(part, mapping);
    }
  });
}
