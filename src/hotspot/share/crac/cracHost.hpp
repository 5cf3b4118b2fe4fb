// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_CRACHOST_HPP
#define SHARE_CRAC_CRACHOST_HPP

#include "crac/addressRange.hpp"
#include "memory/allStatic.hpp"
#include "utilities/globalDefinitions.hpp"

class CracMessage;

// What the VM has cached about its process and its machine.
class CracHost : AllStatic {
  static void refresh_limits();

public:
  // In a new process: thread ids, limits, and the files by which tools find it.
  static void adopt_process(const CracMessage& message);

  // In a resumed machine, does what CRIU does as a side effect: code that waits
  // in poll or epoll_wait gets EINTR, and computes its timeout again.
  static void interrupt_system_calls();

  static bool is_new_process();

  // The writable segments of the VM's own library.
  static AddressRange own_data();

  // Tells the class library if that changes the time zone.
  static void merge_environment(const CracMessage& message, CracMessage* for_java);

  // From the kernel.
  static void random_bytes(void* bytes, size_t size);

  // Folds in what differs between clones of a machine whose kernel was not reseeded.
  static void mix_entropy(void* bytes, size_t size, const char* from_caller);

  // Ends the process as a checkpoint does, without shutdown hooks.
  [[noreturn]] static void exit_checkpointed();
};

// Defined in perfMemory_posix.cpp. Maps a new file, under the current pid, and forgets the old one.
char* crac_create_perf_memory(size_t size);

#endif // SHARE_CRAC_CRACHOST_HPP
