// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracRanges.hpp"

#include <link.h>

extern "C" __attribute__((visibility("hidden"))) const ElfW(Ehdr) __ehdr_start;

AddressRange CracRanges::own_data() {
  const uintptr_t base = (uintptr_t)&__ehdr_start;
  const ElfW(Phdr)* const segments = (const ElfW(Phdr)*)(base + __ehdr_start.e_phoff);
  AddressRange data = { UINTPTR_MAX, 0 };
  for (const ElfW(Phdr)* segment = segments; segment < segments + __ehdr_start.e_phnum; segment++) {
    if (segment->p_type == PT_LOAD && (segment->p_flags & PF_W) != 0) {
      data = { MIN2(data.start, base + segment->p_vaddr), base + segment->p_vaddr + segment->p_memsz };
    }
  }
  return data;
}
