// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracCpu.hpp"
#include "crac_cpu_features.h"
#include "runtime/globals.hpp"
#include "runtime/vm_version.hpp"
#include "utilities/ostream.hpp"

const char* CracCpu::stands_for(const char* feature) {
  return feature;
}

void CracCpu::print_additions(outputStream* out) {
  if (UseSVE > 0) {
    out->print(",+" CRAC_SVE_LENGTH_PREFIX "%d", VM_Version::get_initial_sve_vector_length() * BitsPerByte);
  }
}

// The kernel answers for this register, whereas the auxiliary vector describes the CPU of the checkpoint.
static bool has_generator() {
  uint64_t attributes;
  asm volatile("mrs %0, id_aa64isar0_el1" : "=r"(attributes));
  return attributes >> 60 != 0;
}

// Without a generator in the CPU, the timing of an interrupted loop is all that differs.
uint64_t CracCpu::noise() {
  uint64_t value = 0, ticks;
  if (has_generator()) {
    asm volatile("mrs %0, s3_3_c2_c4_0" : "=r"(value) : : "cc");
  }
  asm volatile("mrs %0, cntvct_el0" : "=r"(ticks));
  return value ^ (ticks << 24);
}
