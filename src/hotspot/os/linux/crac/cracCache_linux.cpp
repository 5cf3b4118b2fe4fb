// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracAsserts.hpp"
#include "crac/cracCache.hpp"
#include "crac/cracImagePath.hpp"
#include "crac/cracMessage.hpp"
#include "crac/crac_globals.hpp"
#include "runtime/atomic.hpp"
#include "runtime/globals_extension.hpp"
#include "runtime/os.hpp"
#include "utilities/ostream.hpp"

#include <fcntl.h>
#include <new>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static CracMessage* miss = nullptr;
static volatile int probation = -1;

static void before_exit(int status, void* unused) {
  if (status == 0 || status == 128 + SIGTERM || status == 128 + SIGINT || status == 128 + SIGHUP) {
    CracCache::end_probation();
  }
}

void CracCache::initialize_arguments() {
  assert_before_other_threads();
  const char* const number = ::getenv(CRAC_CHOICE_VARIABLE);
  if (number == nullptr || ::getenv(CRAC_FALLBACK_VARIABLE) == nullptr) {
    return;
  }
  const int fd = atoi(number);
  ::unsetenv(CRAC_CHOICE_VARIABLE);
  miss = ::new (NEW_C_HEAP_OBJ(CracMessage, mtInternal)) CracMessage();
  miss->receive(fd);
  ::close(fd);
  if (miss->next(CRAC_KEY_DIRECTORY) == nullptr) {
    return;
  }
  stringStream pattern;
  CracImagePath::quote(miss->get(CRAC_KEY_DIRECTORY), &pattern);
  FLAG_SET_ERGO(CRaCCheckpointTo, pattern.base());
  FLAG_SET_ERGO_IF_DEFAULT(CRaCResources, "auto");
  FLAG_SET_ERGO_IF_DEFAULT(CRaCMaxAge, CRAC_CACHE_DEFAULT_AGE);
  // It is the same directory, but the umask may be another.
  FLAG_SET_ERGO_IF_DEFAULT(CRaCWorkingDirectory, "command");
  on_exit(before_exit, nullptr);
}

bool CracCache::is_on() {
  return miss != nullptr;
}

void CracCache::describe(CracMessage* fields) {
  if (!is_on()) {
    return;
  }
  fields->add_encoded(miss->encoded(), miss->size());
  fields->add(CRAC_KEY_MAX_AGE, UINT64_FORMAT, CRaCMaxAge == nullptr ? 0 : crac_parse_age(CRaCMaxAge));
  fields->add(CRAC_KEY_SIZE_LIMIT, "%zu", CRaCCacheSize);
  fields->add(CRAC_KEY_WARM_UP, "%s", CRaCWarmUp == nullptr ? "" : CRaCWarmUp);
  fields->add(CRAC_KEY_WARM_UP_MILLIS, "%u", CRaCWarmUpTimeout * MILLIUNITS);
  fields->add(CRAC_KEY_OPTIONS, "%s", CRaCEngineOptions == nullptr ? "" : CRaCEngineOptions);
}

void CracCache::adopt(const CracMessage& message) {
  assert_vm_thread_at_safepoint();
  probation = message.next(CRAC_KEY_PROBATION) == nullptr ? -1 : checked_cast<int>(message.number(CRAC_KEY_PROBATION));
  ::fcntl(probation, F_SETFD, FD_CLOEXEC);
}

void CracCache::end_probation() {
  const int fd = Atomic::xchg(&probation, -1);
  if (fd >= 0) {
    os::write(fd, "", 1);
    ::close(fd);
  }
}
