// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_CRAC_HPP
#define SHARE_CRAC_CRAC_HPP

#include "jni.h"
#include "memory/allStatic.hpp"
#include "utilities/macros.hpp"

class stringStream;

// Coordinated Restore at Checkpoint: what the rest of the VM calls. The class
// library leads a checkpoint, and VM_Checkpoint is the VM's part in it.
class Crac : AllStatic {
public:
  // Checks the flags and adjusts the defaults of others, before ergonomics.
  static jint initialize_arguments() NOT_CRAC_RETURN_(JNI_OK);

  // Takes what follows -XX:, and gives another JDK's flag our spelling. Returns true if it has nothing to do.
  static bool respell_flag(const char** flag, stringStream* buffer) NOT_CRAC_RETURN_(false);
  // Before the application runs.
  static void post_initialize() NOT_CRAC_RETURN;
  static void register_dcmds() NOT_CRAC_RETURN;
};

extern "C" void JNICALL JVM_RegisterCracMethods(JNIEnv* env, jclass clazz);

#endif // SHARE_CRAC_CRAC_HPP
