// SPDX-License-Identifier: GPL-2.0-only

#include "crac/crac_globals.hpp"
#include "crac/cracCpu.hpp"
#include "crac_cpu_features.h"
#include "crac_protocol.h"
#include "utilities/ostream.hpp"

static bool is_limited() {
  return crac_cpu_level(CPUFeatures) != CRAC_NATIVE_LEVEL;
}

bool CracCpu::check_libc(outputStream* error) {
  const char* const obeyed = ::getenv(CRAC_CPU_VARIABLE);
  if (!is_limited() || (obeyed != nullptr && strcmp(obeyed, CPUFeatures) == 0)) {
    return true;
  }
  error->print("-XX:CPUFeatures=%s needs the java launcher, which limits the C library before it is loaded", CPUFeatures);
  return false;
}

bool CracCpu::allows(const char* feature) {
  return !is_limited() || level_of(feature) <= crac_cpu_level(CPUFeatures);
}
