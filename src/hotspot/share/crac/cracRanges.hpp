// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_CRACRANGES_HPP
#define SHARE_CRAC_CRACRANGES_HPP

#include "crac/addressRange.hpp"
#include "memory/allocation.hpp"
#include "utilities/growableArray.hpp"

class CracMessage;

// The table that tells the engine who owns an address, and how it may be
// restored. The engine copies what is not in the table.
class CracRanges : public StackObj {
public:
  struct Entry {
    AddressRange range;
    const char* kind;
    const char* policy;
  };

private:
  GrowableArrayCHeap<Entry, mtInternal> _entries;

  // The writable segments of the VM's own library.
  static AddressRange own_data();

  void add_heap();
  void add_metaspace();

public:
  // In a copy: notes what its restorer has left in memory, which is left out of the next image.
  static void adopt(const CracMessage& message);

  // Only whole pages count.
  void add(AddressRange range, const char* kind, const char* policy);

  // Adds all that this JVM owns. Runs at a safepoint.
  void add_all();

  // Sorts the table. Of entries that overlap, none can be trusted, and all are dropped.
  const GrowableArrayView<Entry>& finish();

  void write(CracMessage* message);
};

#endif // SHARE_CRAC_CRACRANGES_HPP
