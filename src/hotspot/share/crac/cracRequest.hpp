// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_CRACREQUEST_HPP
#define SHARE_CRAC_CRACREQUEST_HPP

#include "crac/cracDescriptors.hpp"
#include "crac/cracMessage.hpp"

class JavaThread;

// What the class library asks of the VM when its own part of a checkpoint is done.
struct CracRequest : public StackObj {
  CracDescriptors descriptors;

  // For the VM and for the engine. The VM adds to it.
  CracMessage options;

  // The jcmd connection that waits for the answer, or -1.
  int client = -1;

  // The thread that holds all others for its adapters, or null if no adapter has found its library.
  const JavaThread* holder = nullptr;

  // Its image is used once, so its time counts and its size does not.
  bool is_clone() const   { return *options.get(CRAC_KEY_CLONE) != '\0'; }
  bool is_dry_run() const { return options.is_true(CRAC_KEY_DRY_RUN); }
};

#endif // SHARE_CRAC_CRACREQUEST_HPP
