// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_CRACADAPTERS_HPP
#define SHARE_CRAC_CRACADAPTERS_HPP

#include "memory/allocation.hpp"
#include "runtime/handles.hpp"
#include "utilities/exceptions.hpp"

class CracMessage;

// Calls a jdk.internal.crac.libraries.Adapters on both sides of the checkpoint's safepoint. The other threads go
// on when this ends.
class CracAdapters : public StackObj {
  const Handle _adapters;

public:
  // The object may be null, and then this does nothing.
  explicit CracAdapters(Handle adapters) : _adapters(adapters) {}
  ~CracAdapters();

  // If it returns false, the result says why. Otherwise the other threads are held.
  bool plan(CracMessage* result, TRAPS) const;
  void renew(bool is_copy, TRAPS) const;
};

#endif // SHARE_CRAC_CRACADAPTERS_HPP
