// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_CRACATTACH_HPP
#define SHARE_CRAC_CRACATTACH_HPP

#include "crac/cracDescriptors.hpp"
#include "memory/allStatic.hpp"
#include "utilities/exceptions.hpp"
#include "utilities/macros.hpp"

class AttachOperation;

// The attach mechanism around a checkpoint. Its sockets stay open in the
// original, and are dead stand-ins in a copy.
class CracAttach : AllStatic {
public:
  // Called by the listener: the socket that it listens on, and the connection that it serves or -1.
  static void note_sockets(int listener, int connection) NOT_CRAC_RETURN;

  // Called by the listener with each request. Returns whether the JVM is held, and has dealt with it.
  static bool intercept(const AttachOperation* operation) NOT_CRAC_RETURN_(false);

  // Whether a jcmd command line must not be answered before it has run.
  static bool answers_late(const char* command) NOT_CRAC_RETURN_(false);

  // Takes the current connection away from the listener, which is then free. Returns -1 if that fails.
  static int take_connection();

  // Answers and closes a connection that was taken. Returns false if nobody was there.
  static bool reply(int connection, bool success, const char* text, size_t length);

  // Whether the listener is busy with a connection.
  static bool is_serving();

  static void add_claims(CracDescriptors::Claims* claims);

  // Starts the listener, unless it runs or is disabled. Returns whether it runs.
  static bool start_listener(JavaThread* current);

  // In a copy, brings back a listener that no signal would start.
  static void after_restore(JavaThread* current);
};

#endif // SHARE_CRAC_CRACATTACH_HPP
