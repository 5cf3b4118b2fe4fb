// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_CRACRESTORE_HPP
#define SHARE_CRAC_CRACRESTORE_HPP

#include "memory/allStatic.hpp"

class CracMessage;

// What a copy does before any Java thread runs.
class CracRestore : AllStatic {
public:
  // Takes the engine's message, and leaves in its place what the class library needs.
  static void run(CracMessage* message);

  // Logs the time since the previous phase.
  static void log_phase(const char* name);

  // What the latest restore says about files and inputs. Threads need it before the callbacks run.
  static void add_early_fields(CracMessage* message);

  // After the callbacks of a copy whose inputs differ. Gives the restore back if they have left any unread.
  static void settle_differences(const CracMessage& unread);

  // If the engine has chosen the image by itself, it starts in another way, and this does not return.
  static void give_back(const char* cause);
};

#endif // SHARE_CRAC_CRACRESTORE_HPP
