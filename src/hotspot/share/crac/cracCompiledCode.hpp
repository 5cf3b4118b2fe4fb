// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_CRACCOMPILEDCODE_HPP
#define SHARE_CRAC_CRACCOMPILEDCODE_HPP

#include "memory/allStatic.hpp"

class InstanceKlass;
class JavaThread;

// Compiled code takes some fields for constants, which a copy then changes.
class CracCompiledCode : AllStatic {
public:
  // A compilation that is under way may have read an old value, and is not installed yet.
  static void await_running_compilations(JavaThread* current);

  // From now on, the code of a class's package reads a static field of it like one that is not final.
  static void unfold(JavaThread* current, InstanceKlass* holder, int offset);
};

#endif // SHARE_CRAC_CRACCOMPILEDCODE_HPP
