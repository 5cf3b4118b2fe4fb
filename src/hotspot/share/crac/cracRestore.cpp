// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracClock.hpp"
#include "crac/cracCriuEngine.hpp"
#include "crac/cracEpoch.hpp"
#include "crac/cracHost.hpp"
#include "crac/cracMergePages.hpp"
#include "crac/cracMessage.hpp"
#include "crac/cracRestore.hpp"
#include "crac/cracRestoredFiles.hpp"
#include "crac/cracRestoreOptions.hpp"
#include "crac/crac_globals.hpp"
#include "logging/log.hpp"
#include "runtime/os.hpp"

#include <initializer_list>

// The newest version of the engine's message that this JVM understands.
static const jlong message_version = 1;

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
  if (message.number("version") > message_version) {
    CracCriuEngine::abandon_restore(message, "it is from an older JDK that does not understand this restore command");
  } else if (!CracRestoredFiles::map_deleted(message, &error)) {
    CracCriuEngine::abandon_restore(message, error.base());
  }
  CracHost::adopt_process(message);
  if (!CracRestoredFiles::take_locks(message, &error)) {
    os::shutdown();
    CracCriuEngine::abandon_restore(message, error.base());
  }
}

void CracRestore::run(CracMessage* message) {
  const jlong resumed = CracClock::wall_time();
  CracClock::count_pause();
  const bool new_process = message->next("version") != nullptr;
  if (new_process) {
    adopt_process(*message);
  } else {
    CracHost::interrupt_system_calls();
  }
  CracMessage for_java;
  CracHost::merge_environment(*message, &for_java);

  CracRestoreOptions options(*message, &for_java);
  if (!options.apply()) {
    if (new_process) {
      os::shutdown();
      CracCriuEngine::abandon_restore(*message, options.error());
    }
    for_java.add("refusal=%s", options.error());
  }
  CracMergePages::apply();
  CracEpoch::advance(message->get("entropy"));

  command_began = new_process ? message->number("launched") - message->number("launcher-cpu") : resumed;
  phase_began = command_began;
  if (CRaCResetStartTime) {
    CracClock::reset_start_time(command_began);
  }
  if (new_process) {
    end_phase("launcher", message->number("launched"));
    end_phase("image check", message->number("checked"));
    end_phase("unpacking", message->number("unpacked"));
    end_phase("engine", message->number("arrived"));
    end_phase("working set", resumed);
  }

  // The class library reads this in the interpreter, so it gets no more than it needs.
  for (const char* key : { "outcome", "version", "text", "client", "arg", "reopen-failure", "spare" }) {
    for (const char* value = message->next(key); value != nullptr; value = message->next(key, value)) {
      for_java.add("%s=%s", key, value);
    }
  }
  for_java.add("began-millis=" JLONG_FORMAT, command_began / NANOSECS_PER_MILLISEC);
  for_java.add("began-nanos=" JLONG_FORMAT, os::javaTimeNanos() - (CracClock::wall_time() - command_began));
  message->clear();
  message->add_encoded(for_java.encoded(), for_java.size());
  log_phase("VM");
}
