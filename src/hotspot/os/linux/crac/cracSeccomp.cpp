// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracSeccomp.hpp"
#include "runtime/os.hpp"

static int inherited_filters = 0;

static int count_filters() {
  int count = 0;
  FILE* const status = os::fopen("/proc/thread-self/status", "r");
  if (status != nullptr) {
    char line[256];
    while (fgets(line, sizeof(line), status) != nullptr && sscanf(line, "Seccomp_filters: %d", &count) != 1) {}
    fclose(status);
  }
  return count;
}

void CracSeccomp::note_inherited() {
  inherited_filters = count_filters();
}

bool CracSeccomp::current_thread_has_more() {
  return count_filters() > inherited_filters;
}
