// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracAsserts.hpp"
#include "crac/cracAttach.hpp"
#include "crac/cracDCmds.hpp"
#include "runtime/atomic.hpp"
#include "runtime/interfaceSupport.inline.hpp"
#include "runtime/os.hpp"
#include "services/attachListener.hpp"

#include <fcntl.h>
#include <unistd.h>

static volatile int listener_socket = -1;
static volatile int current_connection = -1;

// The connections whose requests are running or queued. A descriptor is never 0 here: stdin is open.
static volatile int taken[64];

void CracAttach::note_sockets(int listener, int connection) {
  Atomic::store(&listener_socket, listener);
  Atomic::store(&current_connection, connection);
}

bool CracAttach::is_serving() {
  return Atomic::load(&current_connection) >= 0;
}

bool CracAttach::answers_late(const char* command) {
  command += strspn(command, " ");
  return strncmp(command, CheckpointDCmd::name(), strlen(CheckpointDCmd::name())) == 0 ||
         strncmp(command, RestoreDCmd::name(), strlen(RestoreDCmd::name())) == 0;
}

int CracAttach::take_connection() {
  const int original = Atomic::load(&current_connection);
  const int connection = ::fcntl(original, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  const int null = ::open("/dev/null", O_WRONLY | O_CLOEXEC);
  bool listed = false;
  for (size_t i = 0; connection >= 0 && null >= 0 && !listed && i < ARRAY_SIZE(taken); i++) {
    listed = Atomic::cmpxchg(&taken[i], 0, connection) == 0;
  }
  if (listed) {
    // The listener's own answer, and its shutdown, now go nowhere.
    ::dup3(null, original, O_CLOEXEC);
  } else {
    ::close(connection);
  }
  ::close(null);
  return listed ? connection : -1;
}

bool CracAttach::reply(int connection, bool success, const char* text, size_t length) {
  const char* const status = success ? "0\n" : "-1\n";
  // jcmd may have been killed, and in a copy there never was one.
  const bool delivered = os::write(connection, status, strlen(status)) && os::write(connection, text, length);
  for (volatile int& slot : taken) {
    Atomic::cmpxchg(&slot, connection, 0);
  }
  ::close(connection);
  return delivered;
}

void CracAttach::add_claims(CracDescriptors::Claims* claims) {
  auto add = [&](int fd) {
    struct stat status;
    if (fd > 0 && ::fstat(fd, &status) == 0) {
      claims->append({ fd, status.st_ino, CRAC_FATE_DETACH });
    }
  };
  add(Atomic::load(&listener_socket));
  add(Atomic::load(&current_connection));
  for (volatile int& slot : taken) {
    add(Atomic::load(&slot));
  }
}

template <typename Condition>
static bool await(JavaThread* current, Condition condition) {
  ThreadBlockInVM blocked(current);
  for (int millis = 0; millis < 10000 && !condition(); millis++) {
    os::naked_short_sleep(1);
  }
  return condition();
}

bool CracAttach::start_listener(JavaThread* current) {
  if (DisableAttachMechanism) {
    return false;
  }
  if (AttachListener::transit_state(AL_INITIALIZING, AL_NOT_INITIALIZED) == AL_NOT_INITIALIZED) {
    AttachListener::init();
  }
  await(current, [] { return AttachListener::get_state() != AL_INITIALIZING && !is_serving(); });
  return AttachListener::is_initialized();
}

void CracAttach::after_restore(JavaThread* current) {
  assert_java_thread_in_vm();
  if (!DisableAttachMechanism && (StartAttachListener || AttachListener::init_at_startup())) {
    // The old listener ends when it finds its socket dead.
    await(current, [] { return AttachListener::get_state() == AL_NOT_INITIALIZED; });
    start_listener(current);
  }
}
