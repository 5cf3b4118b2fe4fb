// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_CRACNATIVEGENERATORS_HPP
#define SHARE_CRAC_CRACNATIVEGENERATORS_HPP

#include "memory/allStatic.hpp"
#include "utilities/globalDefinitions.hpp"

class JavaThread;

// The random generators of native libraries. They reseed after a fork, which they notice by the pid or by a page
// that the kernel wipes. A copy may have the pid of its original, and a machine's clone has its pages too.
class CracNativeGenerators : AllStatic {
public:
  // Before a checkpoint. An image engine leaves such pages out by itself.
  static void find(JavaThread* current, bool with_pages);

  // These run at the safepoint, in what was found.
  static void wipe_as_on_fork();
  static void add_entropy(const void* bytes, size_t size);
};

#endif // SHARE_CRAC_CRACNATIVEGENERATORS_HPP
