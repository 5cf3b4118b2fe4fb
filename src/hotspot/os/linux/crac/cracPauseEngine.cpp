// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracArguments.hpp"
#include "crac/cracAsserts.hpp"
#include "crac/cracAttach.hpp"
#include "crac/cracDCmds.hpp"
#include "crac/cracEndingSignals.hpp"
#include "crac/cracPauseEngine.hpp"
#include "crac/cracRequest.hpp"
#include "crac/cracResumeSocket.hpp"
#include "crac/cracVmClock.hpp"
#include "runtime/atomic.hpp"
#include "runtime/os.hpp"
#include "services/attachListener.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

// The guest's kernel reseeds its generator a moment after a clone starts, and does not say when.
static const int reseed_millis = 10;

enum class Hold { none, held, resuming };

static volatile Hold hold = Hold::none;

// While the JVM is held: the engine's result, and what wakes the engine.
static CracMessage* held_result;
static int wakeup = -1;

const CracEngine* CracEngine::pause_engine() {
  static const CracPauseEngine engine;
  return &engine;
}

static bool answer(int client, bool success, const char* text) {
  stringStream line;
  line.print_raw_cr(text);
  return CracAttach::reply(client, success, line.base(), line.size());
}

// Only the first to ask resumes the JVM.
static bool claim_resume() {
  return Atomic::cmpxchg(&hold, Hold::held, Hold::resuming) == Hold::held;
}

bool CracPauseEngine::parse_restore(const char* arguments, CracMessage* message, outputStream* error) {
  for (const char* p = arguments; *(p += strspn(p, " ")) != '\0'; ) {
    stringStream word;
    char quote = 0;
    for (; *p != '\0' && (quote != 0 || *p != ' '); p++) {
      if (quote == 0 ? *p == '"' || *p == '\'' : *p == quote) {
        quote ^= *p;
      } else {
        word.put(*p);
      }
    }
    const char* const text = word.base();
    if (quote != 0) {
      error->print("The quote in '%s' is not closed.", text);
      return false;
    } else if (strncmp(text, "-D", 2) == 0) {
      message->add(CRAC_KEY_OPTION, "%s", text);
    } else if (strncmp(text, "env=", 4) == 0 && strchr(text + 4, '=') > text + 4) {
      message->add(CRAC_KEY_ENV, "%s", text + 4);
    } else if (strncmp(text, "entropy=", 8) == 0) {
      message->add(CRAC_KEY_ENTROPY, "%s", text + 8);
    } else {
      error->print("'%s' is none of -D<name>=<value>, env=<name>=<value> and entropy=<text>.", text);
      return false;
    }
  }
  return true;
}

static void serve_restore(int client, const char* arguments) {
  CracMessage message;
  stringStream error;
  if (!CracPauseEngine::parse_restore(arguments, &message, &error)) {
    error.print(" The JVM is still held.");
    answer(client, false, error.base());
  } else if (!claim_resume()) {
    answer(client, false, "This JVM is already resuming.");
  } else {
    held_result->add_encoded(message.encoded(), message.size());
    held_result->add(CRAC_KEY_CLIENT, "%d", client);
    eventfd_write(wakeup, 1);
  }
}

bool CracAttach::intercept(const AttachOperation* operation) {
  // The listener has noted its connection, and the engine looks at that after it sets the hold.
  OrderAccess::fence();
  const int client = Atomic::load(&hold) == Hold::held ? CracAttach::take_connection() : -1;
  if (client < 0) {
    return false;
  }
  const char* const command = strcmp(operation->name(), "jcmd") == 0 ? operation->arg(0) : "";
  const size_t length = strcspn(command, " ");
  if (strcmp(operation->name(), "getversion") == 0) {
    answer(client, true, "2");
  } else if (length == strlen(RestoreDCmd::name()) && strncmp(command, RestoreDCmd::name(), length) == 0) {
    serve_restore(client, command + length);
  } else {
    answer(client, false, "This JVM is held for a snapshot, and runs no command until JDK.restore.");
  }
  return true;
}

bool CracPauseEngine::prepare(JavaThread* current, CracMessage* result) const {
  assert_java_thread_in_vm();
  // A pause that the flags ask for can also be ended by a restore command.
  if (CracAttach::start_listener(current) || (CracArguments::is_configured() && configured() == this)) {
    return true;
  }
  result->conclude(CRAC_OUTCOME_FAILED, "The attach listener does not run, so nothing could resume this JVM");
  return false;
}

// Returns when the JVM may resume.
static void await_resume(const CracResumeSocket& socket, const CracVmClock& clock, jlong timeout_seconds, CracMessage* result) {
  const jlong deadline = os::javaTimeNanos() + timeout_seconds * NANOSECS_PER_SEC;
  for (;;) {
    const jlong left = (deadline - os::javaTimeNanos()) / NANOSECS_PER_MILLISEC + 1;
    const bool timed = timeout_seconds > 0 && Atomic::load(&hold) == Hold::held;
    pollfd events[] = { { wakeup, POLLIN, 0 }, { socket.fd(), POLLIN, 0 }, { clock.fd(), POLLIN, 0 } };
    const int millis = timed ? (int)clamp<jlong>(left, 0, max_jint) : -1;
    if (CracEndingSignals::caught() == 0) {
      ::poll(events, ARRAY_SIZE(events), (int)MIN2((uint)millis, (uint)clock.poll_millis()));
    }

    if (CracEndingSignals::caught() != 0) {
      socket.remove();
      os::shutdown();
      os::_exit(128 + CracEndingSignals::caught());
    } else if (events[0].revents != 0) {
      return;
    } else if (events[1].revents != 0) {
      CracMessage command;
      const int client = socket.accept(&command);
      if (client >= 0 && claim_resume()) {
        result->add_encoded(command.encoded(), command.size());
        result->add(CRAC_KEY_CLIENT, "%d", client);
        return;
      } else if (client >= 0) {
        answer(client, false, "This JVM is already resuming.");
      }
    } else if (clock.is_clone() && claim_resume()) {
      os::naked_short_sleep(reseed_millis);
      return;
    } else if (timed && os::javaTimeNanos() >= deadline && claim_resume()) {
      warning("No JDK.restore came within " JLONG_FORMAT " s; resuming", timeout_seconds);
      return;
    }
  }
}

void CracPauseEngine::checkpoint(const CracRequest& request, CracMessage* result) const {
  assert_vm_thread_at_safepoint();
  stringStream error;
  CracResumeSocket socket;
  // The generation is read before jcmd is answered, so no snapshot of this hold can have been taken yet.
  CracVmClock clock;
  const bool by_itself = request.options.is_true(CRAC_KEY_AUTO_RESUME);
  if (by_itself && !clock.open(&error)) {
    result->conclude(CRAC_OUTCOME_FAILED, error.base());
    return;
  }
  wakeup = ::eventfd(0, EFD_CLOEXEC);
  if (wakeup < 0 || (CracArguments::is_configured() && configured() == this && !socket.listen(&error))) {
    stringStream text;
    text.print("Cannot hold the JVM: %s", wakeup < 0 ? os::strerror(errno) : error.base());
    result->conclude(CRAC_OUTCOME_FAILED, text.base());
    ::close(wakeup);
    return;
  }

  CracEndingSignals::set_wakeup(wakeup);
  result->add(CRAC_KEY_CLIENT, "-1");
  held_result = result;
  Atomic::release_store_fence(&hold, Hold::held);

  stringStream report;
  report.print("%s\nThe JVM is held. %s", request.options.get(CRAC_KEY_REPORT),
               by_itself ? "Its clones resume by themselves, and it does with JDK.restore." : "Resume it with JDK.restore.");
  if (CracAttach::is_serving() && claim_resume()) {
    // The listener may be stopped at this safepoint, where it would never hear JDK.restore.
    result->add(CRAC_KEY_CLIENT, "%d", request.client);
    result->conclude(CRAC_OUTCOME_RACED, "Another attach command was running all the time");
  } else if (request.client >= 0 && !answer(request.client, true, report.base()) && claim_resume()) {
    result->conclude(CRAC_OUTCOME_DONE, "jcmd has gone, so the JVM was not held");
  } else {
    await_resume(socket, clock, request.options.number(CRAC_KEY_TIMEOUT), result);
    result->conclude(CRAC_OUTCOME_RESTORED, "The JVM has resumed.");
  }

  Atomic::release_store(&hold, Hold::none);
  socket.remove();
  CracEndingSignals::set_wakeup(-1);
  ::close(wakeup);
  wakeup = -1;
}
