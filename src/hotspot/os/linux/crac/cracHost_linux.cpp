// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracAsserts.hpp"
#include "crac/cracCpu.hpp"
#include "crac/cracDescriptors.hpp"
#include "crac/cracHost.hpp"
#include "crac/cracIgnoredSignals.hpp"
#include "crac/cracImagePath.hpp"
#include "crac/cracListeners.hpp"
#include "crac/cracLoader.hpp"
#include "crac/cracMemoryFile.hpp"
#include "crac/cracMergePages.hpp"
#include "crac/cracMessage.hpp"
#include "crac/cracRestoredFiles.hpp"
#include "crac/cracSeccomp.hpp"
#include "crac/mallocHeaps.hpp"
#include "runtime/os.hpp"
#include "services/attachListener.hpp"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <unistd.h>

static bool new_process = false;

bool CracHost::is_new_process() {
  return new_process;
}

bool CracHost::initialize(outputStream* error) {
  return CracListeners::initialize(error);
}

void CracHost::prepare_for_images() {
  assert_before_other_threads();
  CracDescriptors::note_inherited();
  CracIgnoredSignals::note_inherited();
  CracSeccomp::note_inherited();
  MallocHeaps::keep_trimmed();
}

void CracHost::apply_flags() {
  CracListeners::apply_flag();
  CracMergePages::apply();
}

bool CracHost::adopt_process(const CracMessage& message, outputStream* error) {
  assert_vm_thread_at_safepoint();
  if (!CracRestoredFiles::map_deleted(message, error) || !CracCpu::request_permissions(error)) {
    return false;
  }
  new_process = true;
  if (message.is_true(CRAC_KEY_SUPERVISED)) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  }
  CracIgnoredSignals::adopt(strtoull(message.get(CRAC_KEY_IGNORED_SIGNALS), nullptr, 16));
  CracImagePath::inherit();
  CracListeners::adopt(message);
  CracMemoryFile::adopt(message);
  for (const char* fd = message.next(CRAC_KEY_CLOSE); fd != nullptr; fd = message.next(CRAC_KEY_CLOSE, fd)) {
    ::close(atoi(fd));
  }
  if (!CracRestoredFiles::take_locks(message, error)) {
    return false;
  }

  refresh_thread_ids();
  refresh_limits(message.is_true(CRAC_KEY_CONTINUES));
  CracDescriptors::refresh_inherited();
  CracSeccomp::note_inherited();
  publish_counters();
  // Removes a socket file that an earlier process with this pid has left.
  AttachListener::vm_start();
  return true;
}

bool CracHost::adopt_directory(const CracMessage& message, outputStream* error) {
  assert_vm_thread_at_safepoint();
  if (::chdir(message.get(CRAC_KEY_CWD)) != 0) {
    error->print("cannot change to the directory %s: %s", message.get(CRAC_KEY_CWD), os::strerror(errno));
    return false;
  }
  ::umask((mode_t)strtoul(message.get(CRAC_KEY_UMASK), nullptr, 8));
  return true;
}

void CracHost::after_restore() {
  assert_java_thread_in_vm();
  CracMemoryFile::start_sweeping();
}

void CracHost::await_memory() {
  CracLoader::await();
}

void CracHost::random_bytes(void* bytes, size_t size) {
  guarantee(::getentropy(bytes, size) == 0, "no entropy: %s", os::strerror(errno));
}

void CracHost::exit_checkpointed() {
  assert_vm_thread_at_safepoint();
  // Removes the counters' file and the attach socket.
  os::shutdown();
  // What a shell reports for SIGKILL, which the first process of a container cannot send itself.
  os::_exit(128 + SIGKILL);
}
