// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracCpuFeatures.hpp"
#include "crac/crac_globals.hpp"
#include "crac_x86_features.h"
#include "utilities/formatBuffer.hpp"
#include "utilities/ostream.hpp"

// 0 when there is no limit.
static int level() {
  return strcmp(CPUFeatures, "generic") == 0 ? 1 : strncmp(CPUFeatures, "x86-64-v", 8) == 0 ? atoi(CPUFeatures + 8) : 0;
}

bool CracCpuFeatures::check_libc(outputStream* error) {
  const char* const obeyed = ::getenv("JDK_CRAC_CPU_FEATURES");
  if (level() == 0 || (obeyed != nullptr && strcmp(obeyed, CPUFeatures) == 0)) {
    return true;
  }
  error->print("-XX:CPUFeatures=%s needs the java launcher, which limits the C library before it is loaded", CPUFeatures);
  return false;
}

int CracCpuFeatures::level_of(const char* feature) {
#define RETURN_IF_NAMED(level, since, name, hotspot, libc, present) if (strcmp(feature, hotspot) == 0) return level;
  CRAC_X86_FEATURES(RETURN_IF_NAMED)
#undef RETURN_IF_NAMED
  // This one is an instruction, but part of AVX.
  return strcmp(feature, "vzeroupper") == 0 ? level_of("avx")
       : strstr(CRAC_X86_BASELINE, FormatBuffer<>(" %s ", feature)) != nullptr ? 1 : unknown;
}

bool CracCpuFeatures::allows(const char* feature) {
  return level() == 0 || level_of(feature) <= level();
}
