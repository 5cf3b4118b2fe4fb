// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracMergePages.hpp"
#include "crac/crac_globals.hpp"
#include "crac/memoryMap.hpp"
#include "utilities/debug.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>

#ifndef PR_SET_MEMORY_MERGE
#define PR_SET_MEMORY_MERGE 67
#endif

void CracMergePages::apply() {
  if (!CRaCMergePages || ::prctl(PR_SET_MEMORY_MERGE, 1, 0, 0, 0) == 0) {
    return;
  }
  // Before Linux 6.4, only the mappings that exist can be offered.
  bool offered = false;
  const MemoryMap map;
  for (const MemoryMap::Mapping& mapping : map.mappings()) {
    if ((mapping.protection & PROT_WRITE) != 0 && mapping.backing != MemoryMap::Backing::shared) {
      offered |= ::madvise((void*)mapping.range.start, mapping.range.size(), MADV_MERGEABLE) == 0;
    }
  }
  if (!offered) {
    warning("CRaCMergePages has no effect: this kernel has no same-page merging");
  }
}
