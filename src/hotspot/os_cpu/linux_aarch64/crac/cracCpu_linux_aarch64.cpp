// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracCpu.hpp"

// The kernel gives each process all of this CPU unasked.

void CracCpu::note_permissions() {
}

bool CracCpu::request_permissions(outputStream* error) {
  return true;
}
