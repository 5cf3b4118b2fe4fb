// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracAsserts.hpp"
#include "crac/cracMessage.hpp"
#include "crac/cracRestoredFiles.hpp"
#include "runtime/os.hpp"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>

bool CracRestoredFiles::map_deleted(const CracMessage& message, outputStream* error) {
  assert_vm_thread_at_safepoint();
  for (const char* field = message.next(CRAC_KEY_REMAP); field != nullptr; field = message.next(CRAC_KEY_REMAP, field)) {
    uintptr_t start, end, offset;
    int protection, fd;
    if (sscanf(field, CRAC_REMAP_FORMAT, &start, &end, &protection, &offset, &fd) != 5 ||
        ::mmap((void*)start, end - start, protection, MAP_SHARED | MAP_FIXED, fd, (off_t)offset) == MAP_FAILED) {
      error->print("cannot map a deleted file again: %s", os::strerror(errno));
      return false;
    }
  }
  return true;
}

bool CracRestoredFiles::take_locks(const CracMessage& message, outputStream* error) {
  assert_vm_thread_at_safepoint();
  for (const char* field = message.next(CRAC_KEY_LOCK); field != nullptr; field = message.next(CRAC_KEY_LOCK, field)) {
    struct flock region = {};
    int fd = -1, exclusive = 0, path = 0;
    sscanf(field, CRAC_LOCK_FORMAT "%n", &fd, &exclusive, &region.l_start, &region.l_len, &path);
    region.l_type = F_UNLCK;
    ::fcntl(fd, F_OFD_SETLK, &region);
    region.l_type = exclusive != 0 ? F_WRLCK : F_RDLCK;
    if (::fcntl(fd, F_SETLK, &region) != 0) {
      error->print_raw(field + path);
      error->print(" is locked by another process, and the JVM had that lock at the checkpoint");
      return false;
    }
  }
  return true;
}
