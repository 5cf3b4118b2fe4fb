// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_CRACBUILD_HPP
#define SHARE_CRAC_CRACBUILD_HPP

#include "memory/allStatic.hpp"

class CracMessage;

// A JVM that jcrac build has started, perhaps through a script that passes no options on.
class CracBuild : AllStatic {
public:
  // Sets the flags that the environment asks for.
  static void initialize_arguments();
  // Before the options of a restore command. The directory of the build has become that of the image.
  static void after_restore(const CracMessage& message);

  static bool is_building();

  // How often a tool's main runs before the checkpoint. It is 0 for any other program.
  static int tool_runs();

  // Adds what else jcrac asks of a tool.
  static void describe(CracMessage* fields);
};

#endif // SHARE_CRAC_CRACBUILD_HPP
