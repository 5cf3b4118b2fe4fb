// SPDX-License-Identifier: GPL-2.0-only

#ifndef OS_LINUX_CRAC_CRACVMCLOCK_HPP
#define OS_LINUX_CRAC_CRACVMCLOCK_HPP

#include "memory/allocation.hpp"

class outputStream;

// The generation counter of /dev/vmclock0, which a machine's monitor changes before the first instruction of each clone.
class CracVmClock : public StackObj {
  int _fd = -1;
  bool _notifies = false;
  uint64_t _generation = 0;

public:
  ~CracVmClock();

  // Notes the generation, or says what is missing.
  bool open(outputStream* error);

  // What to poll, and for how long at most. Both are negative unless it is open.
  int fd() const { return _notifies ? _fd : -1; }
  int poll_millis() const;

  bool is_clone() const;
};

#endif // OS_LINUX_CRAC_CRACVMCLOCK_HPP
