// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_MEMORYMAP_HPP
#define SHARE_CRAC_MEMORYMAP_HPP

#include "crac/addressRange.hpp"
#include "memory/allocation.hpp"
#include "utilities/growableArray.hpp"

// The process's mappings, as they were when this was made.
class MemoryMap : public StackObj {
public:
  enum class Backing { anonymous, private_file, shared };

  struct Mapping {
    AddressRange range;
    int protection;
    Backing backing;
  };

private:
  GrowableArrayCHeap<Mapping, mtInternal> _mappings;

  // The index of the first mapping that ends above the address.
  int first_above(uintptr_t address) const;

public:
  MemoryMap();

  const GrowableArrayView<Mapping>& mappings() const { return _mappings; }

  // Calls the function with each mapped part of the range, and its mapping.
  template <typename Function>
  void for_each_part(AddressRange range, Function function) const {
    for (int i = first_above(range.start); i < _mappings.length(); i++) {
      const AddressRange part = range.intersection(_mappings.at(i).range);
      if (part.is_empty()) {
        break;
      }
      function(part, _mappings.at(i));
    }
  }

  // How much memory an image of this process has to look at.
  static size_t private_bytes();

  // The mappings of one page that a child of this process would find empty. Generators notice a fork by them.
  static void find_pages_wiped_on_fork(GrowableArrayCHeap<address, mtInternal>* pages);
};

#endif // SHARE_CRAC_MEMORYMAP_HPP
