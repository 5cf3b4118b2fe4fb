// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracCloneEntropy.hpp"
#include "crac/cracHost.hpp"
#include "crac/cracVmClock.hpp"
#include "runtime/os.hpp"
#include "utilities/ostream.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

static const char device[] = "/dev/vmclock0";

// As far as we need it, from the UAPI Group's VMClock specification. The driver gives a read one version of it.
struct VmClockPage {
  uint32_t magic;
  uint32_t size;
  uint8_t versions[16];
  uint64_t flags;
  uint8_t time[72];
  uint64_t generation;
};

static const uint32_t vmclock_magic = 0x4b4c4356;
static const uint64_t has_generation = 1 << 8;
static const uint64_t has_notification = 1 << 9;

static bool read_page(int fd, VmClockPage* page) {
  return ::pread(fd, page, sizeof(*page), 0) == sizeof(*page) && page->magic == vmclock_magic && (page->flags & has_generation) != 0;
}

CracVmClock::~CracVmClock() {
  ::close(_fd);
}

bool CracVmClock::open(outputStream* error) {
  VmClockPage page;
  _fd = ::open(device, O_RDONLY | O_CLOEXEC);
  if (_fd < 0) {
    const int cause = errno;
    error->print("resume=auto cannot open %s: %s. %s", device, os::strerror(cause),
                 cause == ENOENT ? "It needs a monitor with that device, such as Firecracker 1.15, and the guest's driver ptp_vmclock"
                                 : "Let the JVM's user read it");
    return false;
  } else if (!read_page(_fd, &page)) {
    error->print("resume=auto needs the generation counter, and %s has none. It needs a monitor such as Firecracker 1.15", device);
    return false;
  }
  // A driver before Linux 7.0 passes no notification on, and its descriptor is always readable.
  pollfd event = { _fd, POLLIN, 0 };
  _notifies = (page.flags & has_notification) != 0 && ::poll(&event, 1, 0) == 0;
  _generation = page.generation;
  return true;
}

int CracVmClock::poll_millis() const {
  return _fd < 0 ? -1 : _notifies ? 1000 : 10;
}

bool CracVmClock::is_clone() const {
  VmClockPage page;
  return read_page(_fd, &page) && page.generation != _generation;
}

bool CracHost::can_notice_clones(outputStream* error) {
  if (!CracVmClock().open(error)) {
    return false;
  }
  return CracCloneEntropy::check(error);
}
