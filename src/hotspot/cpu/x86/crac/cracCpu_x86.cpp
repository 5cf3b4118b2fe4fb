// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracCpu.hpp"
#include "crac_cpu_features.h"
#include "utilities/formatBuffer.hpp"

#include <cpuid.h>

int CracCpu::level_of(const char* feature) {
#define RETURN_IF_NAMED(level, since, name, hotspot, libc, present) if (strcmp(feature, hotspot) == 0) return level;
  CRAC_CPU_FEATURES(RETURN_IF_NAMED)
#undef RETURN_IF_NAMED
  // This one is an instruction, but part of AVX.
  return strcmp(feature, "vzeroupper") == 0 ? level_of("avx")
       : strstr(CRAC_CPU_BASELINE, FormatBuffer<>(" %s ", feature)) != nullptr ? 1 : unknown;
}

static bool has_rdrand() {
  unsigned eax, ebx, ecx, edx;
  return __get_cpuid(1, &eax, &ebx, &ecx, &edx) && (ecx & bit_RDRND) != 0;
}

// Without a generator in the CPU, the timing of an interrupted loop is all that differs.
uint64_t CracCpu::noise() {
  static const bool has_generator = has_rdrand();
  uint64_t value = 0;
  if (has_generator) {
    asm volatile("rdrand %0" : "=r"(value) : : "cc");
  }
  return value ^ (__builtin_ia32_rdtsc() << 24);
}
