// SPDX-License-Identifier: GPL-2.0-only

#include "crac/crac_globals.hpp"
#include "crac/cracCpu.hpp"
#include "crac_cpu_features.h"
#include "crac_protocol.h"
#include "utilities/formatBuffer.hpp"
#include "utilities/ostream.hpp"

static bool is_limited() {
  return crac_cpu_level(CPUFeatures) != CRAC_NATIVE_LEVEL;
}

bool CracCpu::check_libc(outputStream* error) {
  const char* const obeyed = ::getenv(CRAC_CPU_VARIABLE);
  if (!is_limited() || !CRAC_LIBC_TAKES_LIMITS(gnu_get_libc_version()) || (obeyed != nullptr && strcmp(obeyed, CPUFeatures) == 0)) {
    return true;
  }
  error->print("-XX:CPUFeatures=%s needs the java launcher, which limits the C library before it is loaded", CPUFeatures);
  return false;
}

bool CracCpu::check_additions(outputStream* error) {
#define SPACED(level, name, hotspot, libc, present) " +" name
  const char* const known = CRAC_CPU_FEATURES(SPACED) " ";
#undef SPACED
  for (const char* rest = CPUFeatures; (rest = strchr(rest, ',')) != nullptr; ) {
    stringStream word;
    rest++;
    word.print(" %.*s ", (int)strcspn(rest, ","), rest);
    if (strstr(known, word.base()) == nullptr) {
      error->print("-XX:CPUFeatures has the addition%swhich is none of%s", word.base(), known);
      return false;
    }
  }
  return true;
}

int CracCpu::level_of(const char* name_in_hotspot) {
  const char* const feature = stands_for(name_in_hotspot);
#define RETURN_IF_NAMED(level, name, hotspot, libc, present) if (strcmp(feature, hotspot) == 0) return level;
  CRAC_CPU_FEATURES(RETURN_IF_NAMED)
#undef RETURN_IF_NAMED
  return strstr(CRAC_CPU_BASELINE, FormatBuffer<>(" %s ", feature)) != nullptr ? 1 : unknown;
}

static const char* name_in_table(const char* feature) {
#define RETURN_IF_NAMED(level, name, hotspot, libc, present) if (strcmp(feature, hotspot) == 0) return name;
  CRAC_CPU_FEATURES(RETURN_IF_NAMED)
#undef RETURN_IF_NAMED
  return feature;
}

bool CracCpu::allows(const char* feature) {
  return !is_limited() || crac_cpu_allows(CPUFeatures, level_of(feature), name_in_table(feature));
}
