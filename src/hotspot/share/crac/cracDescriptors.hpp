// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_CRACDESCRIPTORS_HPP
#define SHARE_CRAC_CRACDESCRIPTORS_HPP

#include "crac_protocol.h"
#include "memory/allocation.hpp"
#include "utilities/growableArray.hpp"

class outputStream;

// The descriptors that may be open at a checkpoint. The class library decides
// about all but the VM's own; the VM makes sure that the decision still fits.
class CracDescriptors : public StackObj {
public:
  struct Claim {
    int fd;
    uint64_t inode;
    CracFate fate;
  };

  using Claims = GrowableArrayCHeap<Claim, mtInternal>;

private:
  Claims _claims;

public:
  // Adds the descriptors that the VM looks after itself, other than stdio.
  static void add_own(Claims* claims);

  // Build tools and CI runners leak pipes to the programs that they start. Such
  // a pipe can never reach a copy, so it does not refuse a checkpoint.
  static void note_inherited();

  // In a copy they are /dev/null.
  static void refresh_inherited();

  void add(const Claim& claim) { _claims.append(claim); }

  // The claims of the class library and of the VM that fit an open descriptor.
  // Returns false, and says why, if one that is open has none.
  bool match_open(Claims* open, outputStream* mismatch, int ignored_fd = -1) const;
};

#endif // SHARE_CRAC_CRACDESCRIPTORS_HPP
