// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_CRACCPU_HPP
#define SHARE_CRAC_CRACCPU_HPP

#include "memory/allStatic.hpp"
#include "utilities/globalDefinitions.hpp"
#include "utilities/macros.hpp"

class outputStream;

// All that a checkpoint has to know about the architecture. The launcher applies
// -XX:CPUFeatures to the C library, and this class applies it to generated code.
class CracCpu : AllStatic {
  // The feature that this one is a part of, or else itself.
  static const char* stands_for(const char* feature);

public:
  // Whether the C library obeys the flag.
  static bool check_libc(outputStream* error);
  // Whether the table has all that follows the level.
  static bool check_additions(outputStream* error);

  // These take a feature's name in VM_Version. No level has one that is unknown.
  static const int unknown = 99;
  static int level_of(const char* feature);
  static bool allows(const char* feature) NOT_CRAC_RETURN_(true);

  // What generated code relies on beyond the flag, as additions to it.
  static void print_additions(outputStream* out);

  // What a process must ask the kernel for before it uses a part of the CPU. A new process asks again.
  static void note_permissions();
  static bool request_permissions(outputStream* error);

  // Bits that are not part of a machine's snapshot, and so differ between its clones.
  static uint64_t noise();
};

#endif // SHARE_CRAC_CRACCPU_HPP
