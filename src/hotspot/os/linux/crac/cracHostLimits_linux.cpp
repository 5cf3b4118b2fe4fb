// SPDX-License-Identifier: GPL-2.0-only

#include "classfile/altHashing.hpp"
#include "crac/cracAsserts.hpp"
#include "crac/cracHost.hpp"
#include "os_linux.hpp"
#include "osContainer_linux.hpp"
#include "runtime/os.hpp"

#include <fcntl.h>
#include <initializer_list>
#include <unistd.h>

// Changes with all that decides where the process finds its cgroup's files.
static uint32_t cgroup_signature() {
  uint32_t signature = 0;
  for (const char* path : { "/proc/self/cgroup", "/proc/self/mountinfo" }) {
    const int fd = ::open(path, O_RDONLY | O_CLOEXEC);
    char text[4 * K];
    for (ssize_t size; (size = ::read(fd, text, sizeof(text))) > 0; ) {
      signature = AltHashing::halfsiphash_32(signature, text, checked_cast<int>(size));
    }
    ::close(fd);
  }
  return signature;
}

// The number of processors that the collectors have sized their arrays for stays as it is.
void CracHost::refresh_limits(bool continues) {
  assert_vm_thread_at_safepoint();
  os::Linux::_physical_memory = (physical_memory_size_type)sysconf(_SC_PHYS_PAGES) * os::vm_page_size();
  // The description of the old cgroup cannot be freed, so a JVM that goes on again and again keeps it while it holds.
  // Any other looks anew, as a start does: another level of the same hierarchy may have the limit by now.
  static uint32_t described = 0;
  const uint32_t signature = continues ? cgroup_signature() : 0;
  if (!continues || signature != described) {
    described = signature;
    OSContainer::_is_initialized = false;
    OSContainer::init();
  }
}
