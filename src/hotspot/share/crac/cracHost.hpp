// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_CRACHOST_HPP
#define SHARE_CRAC_CRACHOST_HPP

#include "memory/allStatic.hpp"
#include "utilities/globalDefinitions.hpp"
#include "utilities/macros.hpp"

class CracMessage;
class outputStream;

// The VM's process and its machine, before an image and in a copy.
class CracHost : AllStatic {
  static void refresh_thread_ids();
  static void refresh_limits(bool continues);
  static void publish_counters();

public:
  // At the start of any JVM.
  static bool initialize(outputStream* error);
  // At the start of a JVM that has an image directory.
  static void prepare_for_images();

  // At the start, and when a restore has set its flags.
  static void apply_flags();

  // In a new process: its files and locks, thread ids, limits, and the files by which tools find it.
  static bool adopt_process(const CracMessage& message, outputStream* error);

  // Takes the working directory and the umask of the restore command.
  static bool adopt_directory(const CracMessage& message, outputStream* error);
  // After the safepoint of that restore.
  static void after_restore();

  // Returns when a copy has all of its memory, and what loaded it has left no descriptor or process.
  static void await_memory();

  // In a resumed machine, does what CRIU does as a side effect: code that waits
  // in poll or epoll_wait gets EINTR, and computes its timeout again.
  static void interrupt_system_calls();

  // Whether a held JVM could tell by itself that its machine is a clone.
  static bool can_notice_clones(outputStream* error);

  static bool is_new_process() NOT_CRAC_RETURN_(false);

  // A new process takes the environment and the command line of its restore command. One that was only held
  // adds the variables to its own. Tells the class library if that changes the time zone.
  static void adopt_environment(const CracMessage& message, bool new_process, CracMessage* for_java);
  // Tells the engine where the variables are, so that it can leave their values out.
  static void describe_environment(CracMessage* request);
  // Before each checkpoint.
  static void note_time_zone();
  static void remove_variable(const char* name);

  // From the kernel.
  static void random_bytes(void* bytes, size_t size);

  // Ends the process as a checkpoint does, without shutdown hooks.
  [[noreturn]] static void exit_checkpointed();
};

// Defined in perfMemory_posix.cpp. Maps a new file, under the current pid, and forgets the old one.
char* crac_create_perf_memory(size_t size);

#endif // SHARE_CRAC_CRACHOST_HPP
