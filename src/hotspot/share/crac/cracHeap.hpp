// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_CRACHEAP_HPP
#define SHARE_CRAC_CRACHEAP_HPP

#include "memory/memRegion.hpp"

class UnusedMemoryClosure;

// What a checkpoint and a restore need of a collector. Each has a subclass in its own folder.
class CracHeap {
public:
  // That of the collector in use.
  static const CracHeap* heap();

  enum class Collection { never, at_safepoint, concurrent };
  virtual Collection full_collection() const = 0;

  // The private memory that holds the objects. Empty if they are in a memory file.
  virtual MemRegion reservation() const = 0;
  // How the link in /proc to that file starts, if there is one.
  virtual const char* memory_file() const { return nullptr; }

  // In the VM thread, at the safepoint of a full collection. Includes side structures that may hold zeros.
  virtual void iterate_unused(UnusedMemoryClosure* closure) const = 0;

  // If not, the collector can only aim at SoftMaxHeapSize.
  virtual bool can_set_limit() const { return false; }
  // In the VM thread, at the safepoint of a full collection. Returns false if the live objects do not fit.
  virtual bool set_limit(size_t bytes) const { ShouldNotReachHere(); }
  // There too: commits that much, which is within the limit. A collector that commits as it goes need not.
  virtual void grow_to(size_t bytes) const {}
};

#endif // SHARE_CRAC_CRACHEAP_HPP
