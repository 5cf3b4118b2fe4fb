// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracCpuFeatures.hpp"
#include "crac/crac_globals.hpp"
#include "utilities/formatBuffer.hpp"
#include "utilities/ostream.hpp"

// What each level of the x86-64 psABI adds. The first also has what only describes a CPU, and is no instruction.
static const char* const levels[] = {
  " cx8 cmov fxsr mmx sse sse2 tsc clflush ht hv tscinvbit tscinv erms fsrm ",
  " sse3 ssse3 sse4.1 sse4.2 popcnt ",
  " avx avx2 bmi1 bmi2 f16c fma lzcnt vzeroupper ",
  " avx512f avx512cd avx512dq avx512bw avx512vl ",
};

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

bool CracCpuFeatures::allows(const char* feature) {
  for (int i = 0; i < level(); i++) {
    if (strstr(levels[i], FormatBuffer<>(" %s ", feature)) != nullptr) {
      return true;
    }
  }
  return level() == 0;
}
