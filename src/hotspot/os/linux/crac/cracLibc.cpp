// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracLibc.hpp"
#include "crac/cracMessage.hpp"
#include "runtime/atomic.hpp"

#include <sys/syscall.h>
#include <unistd.h>

// Weak, since not every C library has them. dlsym could wait for a thread that loads a library.
extern "C" {
  extern void* __curbrk __attribute__((weak, visibility("default")));
  extern const ptrdiff_t __rseq_offset __attribute__((weak, visibility("default")));
  extern const unsigned __rseq_size __attribute__((weak, visibility("default")));
}

// sbrk(0) returns this, which means failure, and any growth from here overflows.
static void* const no_break = (void*)-1;

CracLibc::CracLibc() : _break(&__curbrk), _parked(nullptr) {
  // The first call sets the variable.
  ::sbrk(0);
  if (_break != nullptr) {
    _parked = Atomic::xchg(_break, no_break);
    if (::sbrk(0) != no_break) {
      Atomic::cmpxchg(_break, no_break, _parked);
      _break = nullptr;
    }
  }
}

CracLibc::~CracLibc() {
  if (_break != nullptr) {
    // A thread in native code may have been inside sbrk, and then has stored a newer break.
    void* const now = Atomic::load(_break);
    void* const own = now != no_break ? now : _parked;
    Atomic::cmpxchg(_break, now, own == (void*)::syscall(SYS_brk, 0) ? own : no_break);
  }
}

void CracLibc::describe(CracMessage* message) const {
  message->add(CRAC_KEY_BRK_UNUSED, "%s", BOOL_TO_STR(_break != nullptr));
  // The offset depends on the program, so the engine cannot go by its own.
  if (&__rseq_offset != nullptr && &__rseq_size != nullptr) {
    message->add(CRAC_KEY_RSEQ, CRAC_RSEQ_FORMAT, __rseq_offset, __rseq_size);
  }
}
