// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_CRACTRAINING_HPP
#define SHARE_CRAC_CRACTRAINING_HPP

#include "memory/allStatic.hpp"

class CracMessage;

// A copy whose page tables jcrac reads, to learn which pages it touches.
class CracTraining : AllStatic {
public:
  // If the message asks for it, keeps the kernel from mapping any other page.
  static void start(const CracMessage& message);

  static bool is_on();

  // Tells jcrac that the restore has finished.
  static void report_ready();
};

#endif // SHARE_CRAC_CRACTRAINING_HPP
