// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracAsserts.hpp"
#include "crac/cracCache.hpp"
#include "crac/cracRanges.hpp"
#include "crac/crac_globals.hpp"
#include "crac/cracBuild.hpp"
#include "crac/cracClock.hpp"
#include "crac/cracEngine.hpp"
#include "crac/cracEpoch.hpp"
#include "crac/cracHost.hpp"
#include "crac/cracImagePath.hpp"
#include "crac/cracLogFiles.hpp"
#include "crac/cracMessage.hpp"
#include "crac/cracRestore.hpp"
#include "crac/cracRestoreOptions.hpp"
#include "logging/log.hpp"
#include "runtime/os.hpp"

#include <initializer_list>
#include <new>

static jlong command_began;
static jlong phase_began;

static void end_phase(const char* name, jlong wall_time) {
  log_info(crac)("Restore: %-21s %7.2f ms, %7.2f ms in all", name,
                 (double)(wall_time - phase_began) / NANOSECS_PER_MILLISEC,
                 (double)(wall_time - command_began) / NANOSECS_PER_MILLISEC);
  phase_began = wall_time;
}

void CracRestore::log_phase(const char* name) {
  end_phase(name, CracClock::wall_time());
}

static void adopt_process(const CracMessage& message) {
  stringStream error;
  if (!CracHost::adopt_process(message, &error)) {
    CracEngine::abandon_restore(message, error.base());
  }
  CracRanges::adopt(message);
  CracCache::adopt(message);
  CracBuild::after_restore(message);
  CracLogFiles::renew_outputs();
}

static char* early_fields = nullptr;
static size_t early_fields_size = 0;

static void keep_early_fields(const CracMessage& message) {
  CracMessage fields;
  for (CracKey key : { CRAC_KEY_MOVED_FROM, CRAC_KEY_MOVED_TO, CRAC_KEY_UNDO, CRAC_KEY_DIFFERENCE, CRAC_KEY_UNASKED }) {
    for (const char* value = message.next(key); value != nullptr; value = message.next(key, value)) {
      fields.add(key, "%s", value);
    }
  }
  early_fields_size = fields.size();
  early_fields = REALLOC_C_HEAP_ARRAY(char, early_fields, early_fields_size + 1, mtInternal);
  memcpy(early_fields, fields.encoded(), early_fields_size + 1);
}

void CracRestore::add_early_fields(CracMessage* message) {
  if (early_fields != nullptr) {
    message->add_encoded(early_fields, early_fields_size);
  }
}

// The command, for as long as the restore may be given back.
static CracMessage* undecided = nullptr;

static void keep_if_undecided(const CracMessage& message) {
  if (message.next(CRAC_KEY_DIFFERENCE) != nullptr || message.next(CRAC_KEY_CANDIDATE) != nullptr) {
    undecided = ::new (NEW_C_HEAP_OBJ(CracMessage, mtInternal)) CracMessage();
    undecided->add_encoded(message.encoded(), message.size());
  }
}

void CracRestore::settle_differences(const CracMessage& unread) {
  assert_java_thread_in_vm();
  assert(undecided != nullptr, "only once, and only if inputs differ");
  if (unread.size() > 0) {
    undecided->add_encoded(unread.encoded(), unread.size());
    os::shutdown();
    CracEngine::abandon_restore(*undecided, "its callbacks have not read the inputs that differ");
  }
  undecided->~CracMessage();
  FREE_C_HEAP_OBJ(undecided);
  undecided = nullptr;
}

void CracRestore::give_back(const char* cause) {
  assert_java_thread_in_vm();
  if (undecided != nullptr && undecided->next(CRAC_KEY_CANDIDATE) != nullptr) {
    os::shutdown();
    CracEngine::abandon_restore(*undecided, cause);
  }
}

void CracRestore::run(CracMessage* message) {
  assert_vm_thread_at_safepoint();
  const jlong resumed = CracClock::wall_time();
  CracClock::count_pause();
  const bool new_process = message->next(CRAC_KEY_NEW_PROCESS) != nullptr;
  if (new_process) {
    adopt_process(*message);
    keep_if_undecided(*message);
  } else {
    CracHost::interrupt_system_calls();
  }
  CracMessage for_java;
  CracHost::adopt_environment(*message, new_process, &for_java);
  keep_early_fields(*message);

  CracRestoreOptions options(*message, &for_java);
  if (!options.apply()) {
    if (new_process) {
      os::shutdown();
      CracEngine::abandon_restore(*message, options.error());
    }
    for_java.add(CRAC_KEY_REFUSAL, "%s", options.error());
  }
  if (message->is_true(CRAC_KEY_TRIAL)) {
    os::shutdown();
    os::_exit(0);
  }
  CracHost::apply_flags();
  CracLogFiles::follow_flags(new_process);
  CracImagePath::note_start();
  CracEpoch::advance(message->get(CRAC_KEY_ENTROPY));

  command_began = new_process ? message->number(CRAC_KEY_LAUNCHED) - message->number(CRAC_KEY_LAUNCHER_CPU) : resumed;
  phase_began = command_began;
  if (CRaCResetStartTime) {
    CracClock::reset_start_time(command_began);
  }
  if (new_process) {
    end_phase("launcher", message->number(CRAC_KEY_LAUNCHED));
    end_phase("opening", message->number(CRAC_KEY_OPENED));
    end_phase("inputs", message->number(CRAC_KEY_COMPARED));
    end_phase("image check", message->number(CRAC_KEY_CHECKED));
    end_phase("unpacking", message->number(CRAC_KEY_UNPACKED));
    end_phase("engine", message->number(CRAC_KEY_ARRIVED));
    end_phase("working set", resumed);
  }

  // The class library reads this in the interpreter, so it gets no more than it needs.
  for (CracKey key : { CRAC_KEY_OUTCOME, CRAC_KEY_NEW_PROCESS, CRAC_KEY_TEXT, CRAC_KEY_CLIENT, CRAC_KEY_ARG,
                       CRAC_KEY_REOPEN_FAILURE, CRAC_KEY_SERVE, CRAC_KEY_CONTINUES, CRAC_KEY_UNSET,
                       CRAC_KEY_TERMINAL, CRAC_KEY_KEPT_HOOK, CRAC_KEY_PROOF, CRAC_KEY_BUILDING }) {
    for (const char* value = message->next(key); value != nullptr; value = message->next(key, value)) {
      for_java.add(key, "%s", value);
    }
  }
  for_java.add(CRAC_KEY_BEGAN_MILLIS, JLONG_FORMAT, command_began / NANOSECS_PER_MILLISEC);
  for_java.add(CRAC_KEY_BEGAN_NANOS, JLONG_FORMAT, os::javaTimeNanos() - (CracClock::wall_time() - command_began));
  message->clear();
  message->add_encoded(for_java.encoded(), for_java.size());
  log_phase("VM");
  if (CRaCTraceStartupTime) {
    tty->print_cr("STARTUPTIME " JLONG_FORMAT " restore-native", os::javaTimeNanos());
  }
}
