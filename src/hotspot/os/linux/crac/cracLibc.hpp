// SPDX-License-Identifier: GPL-2.0-only

#ifndef OS_LINUX_CRAC_CRACLIBC_HPP
#define OS_LINUX_CRAC_CRACLIBC_HPP

#include "memory/allocation.hpp"

class CracMessage;

// Fits the C library to the kernels that an image may meet, while one is taken.
class CracLibc : public StackObj {
  void** _break;  // the library's copy of the program break, or null
  void* _parked;

public:
  // Not every kernel lets a copy have its program break back. So in the image
  // sbrk fails, and malloc uses mmap. That ends here if the kernel's break fits.
  CracLibc();
  ~CracLibc();

  void describe(CracMessage* message) const;
};

#endif // OS_LINUX_CRAC_CRACLIBC_HPP
