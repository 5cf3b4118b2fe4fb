// SPDX-License-Identifier: GPL-2.0-only

#ifndef OS_LINUX_CRAC_CRACLISTENERS_HPP
#define OS_LINUX_CRAC_CRACLISTENERS_HPP

#include "crac/cracDescriptors.hpp"
#include "memory/allStatic.hpp"

class CracMessage;
class outputStream;

// Where the process binds its sockets: by CRaCListen, and with the sockets that its command was given.
// A library does that, and is loaded when there first is one of those.
class CracListeners : AllStatic {
public:
  // At the start, before any other thread runs.
  static bool initialize(outputStream* error);
  // Then, and at the safepoint of a restore.
  static void apply_flag();
  // At that safepoint. Gives up the sockets of an earlier command.
  static void adopt(const CracMessage& message);
  static void add_claims(CracDescriptors::Claims* claims);

  // When the JVM goes on after a dump. Under CRaCCache, its clients have waited for that.
  static void admit_clients();
};

#endif // OS_LINUX_CRAC_CRACLISTENERS_HPP
