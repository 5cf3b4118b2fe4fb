// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracCpu.hpp"
#include "runtime/os.hpp"
#include "utilities/ostream.hpp"

#include <sys/syscall.h>
#include <unistd.h>

// Of arch_prctl, since Linux 5.16.
static const int get_permitted_components = 0x1022;
static const int request_component = 0x1023;
// The tile registers of AMX. The kernel takes this permission back at an exec.
static const int tile_data = 18;

static bool may_use_tiles = false;

void CracCpu::note_permissions() {
  uint64_t components = 0;
  ::syscall(SYS_arch_prctl, get_permitted_components, &components);
  may_use_tiles = ((components >> tile_data) & 1) != 0;
}

bool CracCpu::request_permissions(outputStream* error) {
  if (may_use_tiles && ::syscall(SYS_arch_prctl, request_component, tile_data) != 0) {
    error->print("a native library was permitted to use AMX, and this host does not permit it: %s", os::strerror(errno));
    return false;
  }
  return true;
}
