// SPDX-License-Identifier: GPL-2.0-only

#ifndef OS_LINUX_CRAC_CRACLISTENERS_HPP
#define OS_LINUX_CRAC_CRACLISTENERS_HPP

#include "crac/cracDescriptors.hpp"
#include "memory/allStatic.hpp"

class CracMessage;

// Keeps the launcher's bind up to date: with CRaCListen, and with the sockets that a restore command was given.
class CracListeners : AllStatic {
public:
  static void apply_flag();
  // Gives up the sockets of an earlier command.
  static void adopt(const CracMessage& message);
  static void add_claims(CracDescriptors::Claims* claims);
};

#endif // OS_LINUX_CRAC_CRACLISTENERS_HPP
