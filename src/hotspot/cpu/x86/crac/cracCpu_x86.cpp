// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracCpu.hpp"

#include <cpuid.h>
#include <string.h>

// This one is an instruction, but part of AVX.
const char* CracCpu::stands_for(const char* feature) {
  return strcmp(feature, "vzeroupper") == 0 ? "avx" : feature;
}

void CracCpu::print_additions(outputStream* out) {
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
