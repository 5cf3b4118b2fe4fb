// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracListeners.hpp"
#include "crac/cracMessage.hpp"
#include "crac/crac_globals.hpp"
#include "runtime/os.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

// The first call comes at the start. Later, another thread could be holding the dynamic linker's lock.
static CracListen* plan() {
  static CracListen unused;
  static CracListen* const launchers = (CracListen*)::dlsym(RTLD_DEFAULT, CRAC_LISTEN_SYMBOL);
  return launchers != nullptr ? launchers : &unused;
}

// A thread in bind may still read the old text.
void CracListeners::apply_flag() {
  plan()->moves = CRaCListen == nullptr ? nullptr : os::strdup_check_oom(CRaCListen);
  // Until the options are accepted, the process may still become a normal start, which needs them.
  for (int i = 0; i < plan()->inherited_count; i++) {
    ::fcntl(plan()->inherited[i], F_SETFD, FD_CLOEXEC);
  }
}

void CracListeners::adopt(const CracMessage& message) {
  int& count = plan()->inherited_count;
  while (count > 0) {
    ::close(plan()->inherited[--count]);
  }
  for (const char* fd = message.next(CRAC_KEY_INHERITED); fd != nullptr; fd = message.next(CRAC_KEY_INHERITED, fd)) {
    plan()->inherited[count++] = atoi(fd);
  }
}

void CracListeners::add_claims(CracDescriptors::Claims* claims) {
  for (int i = 0; i < plan()->inherited_count; i++) {
    struct stat status;
    if (::fstat(plan()->inherited[i], &status) == 0) {
      claims->append({ plan()->inherited[i], status.st_ino, CRAC_FATE_DETACH });
    }
  }
}
