// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracAsserts.hpp"
#include "crac/cracHost.hpp"
#include "nmt/memTracker.hpp"
#include "runtime/globals.hpp"
#include "runtime/perfMemory.hpp"

#include <sys/mman.h>

// The counters came back as private memory. jps and jstat need them in a file under the new pid.
void CracHost::publish_counters() {
  assert_vm_thread_at_safepoint();
  const size_t size = PerfMemory::capacity();
  char* const file = UsePerfData && !PerfDisableSharedMem ? crac_create_perf_memory(size) : nullptr;
  if (file == nullptr) {
    return;
  }
  memcpy(file, PerfMemory::start(), size);
  MemTracker::NmtVirtualMemoryLocker locker;
  if (::mremap(file, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, PerfMemory::start()) != MAP_FAILED) {
    MemTracker::record_virtual_memory_release(file, size);
  }
}
