// SPDX-License-Identifier: GPL-2.0-only

#include "crac/memoryMap.hpp"
#include "crac_protocol.h"
#include "runtime/os.hpp"

#include <sys/mman.h>

// Calls the function for each line, cut off at a length that no field but the path exceeds.
template <typename Function>
static void for_each_line(const char* path, Function function) {
  FILE* file = os::fopen(path, "r");
  if (file == nullptr) {
    return;
  }
  char line[PATH_MAX + 128];
  for (bool at_start = true; fgets(line, sizeof(line), file) != nullptr; at_start = strchr(line, '\n') != nullptr) {
    if (at_start) {
      function(line);
    }
  }
  fclose(file);
}

static bool parse_mapping(const char* line, MemoryMap::Mapping* mapping) {
  char mode[5];
  size_t inode;
  if (sscanf(line, "%zx-%zx %4s %*x %*x:%*x %zu", &mapping->range.start, &mapping->range.end, mode, &inode) != 4) {
    return false;
  }
  mapping->protection = (mode[0] == 'r' ? PROT_READ : 0) | (mode[1] == 'w' ? PROT_WRITE : 0) |
                        (mode[2] == 'x' ? PROT_EXEC : 0);
  // Explicit huge pages show as a file, but mapping over them would lose them.
  const bool anonymous = inode == 0 || strstr(line, " /anon_hugepage") != nullptr;
  mapping->backing = mode[3] == 's' ? MemoryMap::Backing::shared :
                     anonymous      ? MemoryMap::Backing::anonymous : MemoryMap::Backing::private_file;
  return true;
}

MemoryMap::MemoryMap() {
  for_each_line("/proc/self/maps", [&](const char* line) {
    Mapping mapping;
    if (parse_mapping(line, &mapping)) {
      _mappings.append(mapping);
    }
  });
}

int MemoryMap::first_above(uintptr_t address) const {
  int low = 0;
  for (int high = _mappings.length(); low < high; ) {
    const int middle = low + (high - low) / 2;
    if (_mappings.at(middle).range.end <= address) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

size_t MemoryMap::private_bytes() {
  size_t total = 0;
  const char* counter = "";
  for_each_line("/proc/self/smaps", [&](const char* line) {
    Mapping mapping;
    if (parse_mapping(line, &mapping)) {
      // What is mapped from the previous image goes into the next one whole.
      counter = strstr(line, "/" CRAC_PAGES_PREFIX) != nullptr ? "Size:" : strstr(line, " /memfd:") != nullptr ? "Rss:" : "Anonymous:";
    } else if (strncmp(line, counter, strlen(counter)) == 0) {
      total += strtoul(line + strlen(counter), nullptr, 10) * K;
    }
  });
  return total;
}

void MemoryMap::find_pages_wiped_on_fork(GrowableArrayCHeap<address, mtInternal>* pages) {
  Mapping mapping = {};
  for_each_line("/proc/self/smaps", [&](const char* line) {
    Mapping next;
    if (parse_mapping(line, &next)) {
      mapping = next;
    } else if (strncmp(line, "VmFlags:", strlen("VmFlags:")) == 0 && strstr(line, " wf") != nullptr &&
               (mapping.protection & PROT_WRITE) != 0 && mapping.range.end - mapping.range.start == os::vm_page_size()) {
      pages->append((address)mapping.range.start);
    }
  });
}
