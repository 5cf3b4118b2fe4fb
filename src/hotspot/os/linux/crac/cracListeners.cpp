// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracAsserts.hpp"
#include "crac/cracCache.hpp"
#include "crac/cracListeners.hpp"
#include "crac/cracMessage.hpp"
#include "crac/crac_globals.hpp"
#include "jvm_crac.h"
#include "jvm_io.h"
#include "runtime/arguments.hpp"
#include "runtime/atomic.hpp"
#include "runtime/os.hpp"
#include "utilities/defaultStream.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

static CracListen plan;
static const CracNet* volatile library = nullptr;

// A checkpoint has waited for the threads that were loading a library, so the dynamic linker's lock is free.
static const CracNet* load_library() {
  if (library == nullptr) {
    stringStream path;
    path.print("%s/lib/lib" CRAC_NET_LIBRARY ".so", Arguments::get_java_home());
    void* const handle = ::dlopen(path.base(), RTLD_NOW);
    const CracNet* const net = handle == nullptr ? nullptr : (const CracNet*)::dlsym(handle, CRAC_NET_SYMBOL);
    if (net == nullptr) {
      jio_fprintf(defaultStream::error_stream(), "Error: %s\n", ::dlerror());
      os::_exit(1);
    }
    net->obey(&plan);
    Atomic::release_store(&library, net);
  }
  return library;
}

const CracNet* JVM_CracNet() {
  return Atomic::load_acquire(&library);
}

bool CracListeners::initialize(outputStream* error) {
  assert_before_other_threads();
  plan.may_hold_clients = CracCache::is_on();
  if (plan.may_hold_clients) {
    load_library();
  }
  int length;
  const char* const malformed = CRaCListen == nullptr ? nullptr : load_library()->find_malformed(CRaCListen, &length);
  if (malformed != nullptr) {
    error->print(CRAC_MALFORMED_MOVE_FORMAT, length, malformed);
    return false;
  }
  // A normal start in the place of a restore uses the sockets that the copy would have used.
  const bool is_fallback = ::getenv(CRAC_FALLBACK_VARIABLE) != nullptr;
  ::unsetenv(CRAC_FALLBACK_VARIABLE);
  if ((CRaCListen != nullptr || is_fallback) && ::getenv("LISTEN_FDS") != nullptr) {
    load_library()->inherit(&plan);
  }
  return true;
}

// A thread in bind may still read the old text.
void CracListeners::apply_flag() {
  plan.moves = CRaCListen == nullptr ? nullptr : os::strdup_check_oom(CRaCListen);
  for (int i = 0; i < plan.inherited_count; i++) {
    ::fcntl(plan.inherited[i], F_SETFD, FD_CLOEXEC);
  }
  if (plan.moves != nullptr || plan.inherited_count > 0) {
    load_library();
  }
}

void CracListeners::adopt(const CracMessage& message) {
  assert_vm_thread_at_safepoint();
  int& count = plan.inherited_count;
  while (count > 0) {
    ::close(plan.inherited[--count]);
  }
  for (const char* fd = message.next(CRAC_KEY_INHERITED); fd != nullptr; fd = message.next(CRAC_KEY_INHERITED, fd)) {
    assert(count < CRAC_MAX_INHERITED, "the engine has checked that");
    plan.inherited[count++] = atoi(fd);
  }
}

void CracListeners::admit_clients() {
  if (plan.may_hold_clients) {
    load_library()->admit_clients();
  }
}

void CracListeners::add_claims(CracDescriptors::Claims* claims) {
  for (int i = 0; i < plan.inherited_count; i++) {
    struct stat status;
    if (::fstat(plan.inherited[i], &status) == 0) {
      claims->append({ plan.inherited[i], status.st_ino, CRAC_FATE_DETACH });
    }
  }
}
