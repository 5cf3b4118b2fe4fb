// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracMessage.hpp"
#include "crac/cracTraining.hpp"
#include "crac/memoryMap.hpp"
#include "runtime/os.hpp"

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef UFFD_FEATURE_WP_ASYNC
#define UFFD_FEATURE_WP_ASYNC (1 << 15)
#endif

static bool training = false;
static int trainer = -1;

// A fault also maps the cached pages around it, except where a userfaultfd may write-protect.
// That needs Linux 6.7. Elsewhere it helps to have nothing cached, and nothing read ahead.
static void fault_single_pages(int image) {
  const int faults = checked_cast<int>(::syscall(SYS_userfaultfd, O_CLOEXEC | UFFD_USER_MODE_ONLY));
  uffdio_api api = { UFFD_API, UFFD_FEATURE_WP_ASYNC, 0 };
  ::ioctl(faults, UFFDIO_API, &api);

  const MemoryMap map;
  for (const MemoryMap::Mapping& mapping : map.mappings()) {
    if (mapping.backing == MemoryMap::Backing::private_file) {
      uffdio_register registration = { { mapping.range.start, mapping.range.size() }, UFFDIO_REGISTER_MODE_WP, 0 };
      ::ioctl(faults, UFFDIO_REGISTER, &registration);
      ::madvise(mapping.range.base(), mapping.range.size(), MADV_RANDOM);
      ::madvise(mapping.range.base(), mapping.range.size(), MADV_NOHUGEPAGE);
    }
  }
  ::posix_fadvise(image, 0, 0, POSIX_FADV_DONTNEED);
  ::close(image);
}

void CracTraining::start(const CracMessage& message) {
  training = message.next(CRAC_KEY_TRAINER) != nullptr;
  if (training) {
    trainer = checked_cast<int>(message.number(CRAC_KEY_TRAINER));
    ::fcntl(trainer, F_SETFD, FD_CLOEXEC);
    fault_single_pages(checked_cast<int>(message.number(CRAC_KEY_EVICT)));
  }
}

bool CracTraining::is_on() {
  return training;
}

void CracTraining::report_ready() {
  if (trainer >= 0) {
    os::write(trainer, "", 1);
    ::close(trainer);
    trainer = -1;
  }
}
