// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracAsserts.hpp"
#include "crac/cracBuild.hpp"
#include "crac/cracClock.hpp"
#include "crac/cracCpu.hpp"
#include "crac/cracCriuEngine.hpp"
#include "crac/cracEndingSignals.hpp"
#include "crac/cracHost.hpp"
#include "crac/cracImagePath.hpp"
#include "crac/cracLibc.hpp"
#include "crac/cracListeners.hpp"
#include "crac/cracLoader.hpp"
#include "crac/cracRanges.hpp"
#include "crac/cracRequest.hpp"
#include "crac/cracSeccomp.hpp"
#include "crac/cracTraining.hpp"
#include "crac/crac_globals.hpp"
#include "jvm_io.h"
#include "logging/log.hpp"
#include "os_posix.hpp"
#include "runtime/arguments.hpp"
#include "runtime/interfaceSupport.inline.hpp"
#include "runtime/os.hpp"
#include "runtime/vm_version.hpp"
#include "utilities/defaultStream.hpp"
#include "utilities/formatBuffer.hpp"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

using Claims = CracDescriptors::Claims;

const CracEngine* CracEngine::image_engine() {
  static const CracCriuEngine engine;
  return &engine;
}

static void print_engine_path(outputStream* path) {
  path->print("%s/lib/cracengine", Arguments::get_java_home());
}

// Returns the pid, or -1 after saying why. The engine inherits the listed descriptors.
static pid_t spawn_engine(const char* command, const char* argument, const Claims& inherited, outputStream* error) {
  stringStream path;
  print_engine_path(&path);
  const char* const argv[] = { path.base(), command, argument, nullptr };

  // Before glibc 2.29, duplicating a descriptor onto itself leaves it close-on-exec. So each goes by way of another.
  const int spare = ::memfd_create("spare", MFD_CLOEXEC);
  if (spare < 0) {
    error->print("Cannot run %s: %s", path.base(), os::strerror(errno));
    return -1;
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const CracDescriptors::Claim& claim : inherited) {
    posix_spawn_file_actions_adddup2(&actions, claim.fd, spare);
    posix_spawn_file_actions_adddup2(&actions, spare, claim.fd);
  }
  posix_spawn_file_actions_addclose(&actions, spare);
  // In a session of its own, so that Ctrl-C does not end CRIU while its code runs in this process.
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSID);

  pid_t pid;
  const int status = posix_spawn(&pid, path.base(), &actions, &attributes, (char* const*)argv, environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  ::close(spare);
  if (status != 0) {
    error->print("Cannot run %s: %s", path.base(), os::strerror(status));
    return -1;
  }
  return pid;
}

static int await_engine(pid_t pid) {
  int status = 0;
  pid_t waited;
  RESTARTABLE(::waitpid(pid, &status, 0), waited);
  return status;
}

static void print_early_end(int status, outputStream* error) {
  error->print("The engine ended early, %s %d", WIFSIGNALED(status) ? "by signal" : "with status",
               WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
}

// Any user can read a command line, so what comes from options reaches the engine in a file. Returns -1 on failure.
static int to_file(const CracMessage& message) {
  const int fd = ::memfd_create("message", 0);
  return os::write(fd, message.encoded(), message.size() + 1) && os::lseek(fd, 0, SEEK_SET) == 0 ? fd : -1;
}

// For a command that prints its own answer. Returns its wait status.
static int ask_engine(const char* command, const char* argument) {
  stringStream error;
  const pid_t pid = spawn_engine(command, argument, Claims(), &error);
  if (pid < 0) {
    jio_fprintf(defaultStream::error_stream(), "Error: %s\n", error.base());
    return W_EXITCODE(1, 0);
  }
  return await_engine(pid);
}

void CracEngine::print_cpu_features() {
  ask_engine(CRAC_COMMAND_CPU_FEATURES, CPUFeatures);
}

CracEngine::OptionsCheck CracCriuEngine::check_options() const {
  CracMessage request;
  request.add(CRAC_KEY_OPTIONS, "%s", CRaCEngineOptions);
  const int fd = to_file(request);
  const int status = ask_engine(CRAC_COMMAND_CHECK, FormatBuffer<16>("%d", fd));
  ::close(fd);
  return status == 0 ? OptionsCheck::valid : status == W_EXITCODE(CRAC_STATUS_HELP, 0) ? OptionsCheck::help_printed
                                                                                       : OptionsCheck::invalid;
}

// One run of the engine, from the JVM's side of the channel between them.
class EngineSession : public StackObj {
  const CracRequest& _request;
  Claims _open;
  GrowableArrayCHeap<int, mtInternal> _close_on_exec;
  int _channel = -1;
  pid_t _engine = -1;
  stringStream _error;

  bool start();
  void describe(CracMessage* message) const;
  bool descriptors_unchanged();

public:
  explicit EngineSession(const CracRequest& request) : _request(request) {}

  void run(CracMessage* result);
};

bool EngineSession::start() {
  int ends[2];
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    _error.print("Cannot make a channel to the engine: %s", os::strerror(errno));
    return false;
  }
  _channel = ends[0];

  Claims inherited;
  inherited.appendAll(&_open);
  inherited.append({ ends[1], 0, CRAC_FATE_KEEP });
  stringStream argument;
  argument.print("%d", ends[1]);
  _engine = spawn_engine(CRAC_COMMAND_CHECKPOINT, argument.base(), inherited, &_error);
  ::close(ends[1]);
  if (_engine >= 0) {
    // Yama lets only ancestors trace a process, unless it names another. Without Yama this fails.
    ::prctl(PR_SET_PTRACER, _engine);
  }
  return _engine >= 0;
}

void EngineSession::describe(CracMessage* message) const {
  stringStream directory;
  if (_request.is_clone()) {
    directory.print_raw(_request.options.get(CRAC_KEY_CLONE));
  } else {
    CracImagePath::next(&directory);
  }
  message->add(CRAC_KEY_DIRECTORY, "%s", directory.base());
  message->add(CRAC_KEY_JDK, "%s %s", VM_Version::vm_vendor(), VM_Version::vm_release());
  message->add(CRAC_KEY_OPTIONS, "%s", CRaCEngineOptions == nullptr ? "" : CRaCEngineOptions);
  message->add(CRAC_KEY_COMPRESSION, "%s", BOOL_TO_STR(CRaCImageCompression));
  stringStream additions;
  CracCpu::print_additions(&additions);
  message->add(CRAC_KEY_CPU_FEATURES, "%s%s", CPUFeatures, additions.base());
  message->add(CRAC_KEY_MAY_REPLACE, "%s", BOOL_TO_STR(!CracImagePath::is_inherited()));
  message->add(CRAC_KEY_BUILDING, "%s", BOOL_TO_STR(CracBuild::is_building()));
  CracHost::describe_environment(message);
  message->add(CRAC_KEY_SIGNAL_FLAG, "%zu", CracEndingSignals::flag_address());
  message->add_encoded(_request.options.encoded(), _request.options.size());
  message->add(CRAC_KEY_PID, "%d", os::current_process_id());
  message->add(CRAC_KEY_CHANNEL, "%d", _channel);
  message->add(CRAC_KEY_CLIENT, "%d", _request.client);
  for (const CracDescriptors::Claim& claim : _open) {
    message->add(CRAC_KEY_DESCRIPTOR, CRAC_NUMBERED_FORMAT "%s", claim.fd, crac_fate_name(claim.fate));
  }
  CracRanges ranges;
  ranges.add_all();
  ranges.write(message);
}

// A thread in native code runs on at a safepoint, until its call returns.
bool EngineSession::descriptors_unchanged() {
  Claims now;
  if (!_request.descriptors.match_open(&now, &_error, _channel)) {
    return false;
  }
  for (int i = 0; i < MAX2(now.length(), _open.length()); i++) {
    if (i >= MIN2(now.length(), _open.length()) || now.at(i).fd != _open.at(i).fd) {
      _error.print("Descriptors were opened or closed while the image was written; "
                   "stop the thread that does so from a Resource");
      return false;
    }
  }
  return true;
}

void EngineSession::run(CracMessage* result) {
  bool raced = !_request.descriptors.match_open(&_open, &_error);
  for (const CracDescriptors::Claim& claim : _open) {
    if ((::fcntl(claim.fd, F_GETFD) & FD_CLOEXEC) != 0) {
      _close_on_exec.append(claim.fd);
    }
  }

  bool answered = false;
  if (!raced && start()) {
    CracMessage message;
    describe(&message);
    const CracLibc libc;
    libc.describe(&message);
    CracLoader::prepare();
    // The image is taken during the first receive. In a copy, it yields the restore command.
    answered = message.send(_channel) && result->receive(_channel);
    result->add(CRAC_KEY_ARRIVED, JLONG_FORMAT, CracClock::wall_time());
    CracLoader::start(*result);
    CracTraining::start(*result);
    if (answered && result->has_outcome(CRAC_OUTCOME_DUMPED)) {
      raced = !descriptors_unchanged();
      message.clear();
      if (raced || CracEndingSignals::caught() != 0) {
        message.add(CRAC_KEY_OBJECTION, "%s", raced ? _error.base() : "the JVM got a signal to end");
      } else {
        message.add(CRAC_KEY_PUBLISH, "true");
      }
      answered = message.send(_channel) && result->receive(_channel);
    }
  }
  if (!_request.is_clone() && (result->has_outcome(CRAC_OUTCOME_SAVING) || result->has_outcome(CRAC_OUTCOME_DONE))) {
    CracImagePath::make_own();
  }
  if (answered && result->has_outcome(CRAC_OUTCOME_SAVING)) {
    result->add(CRAC_KEY_CHANNEL, "%d", _channel);
    result->add(CRAC_KEY_HELPER, "%d", _engine);
    return;
  }
  ::close(_channel);

  if (result->has_outcome(CRAC_OUTCOME_RESTORED)) {
    // Those that came through the engine's exec could not have the flag.
    for (int fd : _close_on_exec) {
      ::fcntl(fd, F_SETFD, FD_CLOEXEC);
    }
    return;
  }
  const int status = _engine < 0 ? 0 : await_engine(_engine);
  if (raced || !answered) {
    if (_error.size() == 0) {
      print_early_end(status, &_error);
    }
    result->conclude(raced ? CRAC_OUTCOME_RACED : CRAC_OUTCOME_FAILED, _error.base());
  }
  if (_engine >= 0 && !_request.is_clone() && (raced || result->has_outcome(CRAC_OUTCOME_BUSY))) {
    CracImagePath::give_back();
  }
}

void CracCriuEngine::checkpoint(const CracRequest& request, CracMessage* result) const {
  assert_vm_thread_at_safepoint();
  if (CracSeccomp::current_thread_has_more()) {
    result->conclude(CRAC_OUTCOME_FAILED, "The application has installed a seccomp filter, which a copy would not have; "
                                          "install it after the restore");
    return;
  }
  EngineSession(request).run(result);
}

void CracCriuEngine::finish(JavaThread* current, CracMessage* result) const {
  assert_java_thread_in_vm();
  if (!result->has_outcome(CRAC_OUTCOME_SAVING)) {
    return;
  }
  const int channel = checked_cast<int>(result->number(CRAC_KEY_CHANNEL));
  const pid_t engine = checked_cast<pid_t>(result->number(CRAC_KEY_HELPER));
  ThreadBlockInVM blocked(current);
  CracListeners::admit_clients();
  const bool answered = result->receive(channel);
  ::close(channel);
  const int status = await_engine(engine);
  if (!answered) {
    stringStream error;
    print_early_end(status, &error);
    result->conclude(CRAC_OUTCOME_FAILED, error.base());
  }
  log_info(crac)("%s", result->get(CRAC_KEY_TEXT));
}

void CracEngine::abandon_restore(const CracMessage& command, const char* cause) {
  CracMessage refusal;
  refusal.add_encoded(command.encoded(), command.size());
  refusal.add(CRAC_KEY_CAUSE, "%s", cause);
  // A normal start needs those sockets.
  for (const char* socket = command.next(CRAC_KEY_INHERITED); socket != nullptr; socket = command.next(CRAC_KEY_INHERITED, socket)) {
    ::fcntl(atoi(socket), F_SETFD, 0);
  }
  const int fd = to_file(refusal);
  if (fd >= 0) {
    stringStream path, number;
    print_engine_path(&path);
    number.print("%d", fd);
    const char* const environment[] = { nullptr };
    ::execle(path.base(), path.base(), CRAC_COMMAND_RESTORE_REFUSED, number.base(), nullptr, environment);
  }
  jio_fprintf(defaultStream::error_stream(), "Error: %s\n", cause);
  os::_exit(1);
}
