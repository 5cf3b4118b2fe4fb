// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_ADDRESSRANGE_HPP
#define SHARE_CRAC_ADDRESSRANGE_HPP

#include "utilities/align.hpp"
#include "utilities/globalDefinitions.hpp"

// The addresses from start up to end. It is empty if end is not above start.
struct AddressRange {
  uintptr_t start;
  uintptr_t end;

  static AddressRange of(const void* start, const void* end) { return { (uintptr_t)start, (uintptr_t)end }; }

  bool is_empty() const { return end <= start; }
  size_t size() const   { return is_empty() ? 0 : end - start; }
  char* base() const    { return (char*)start; }

  AddressRange intersection(AddressRange other) const {
    return { MAX2(start, other.start), MIN2(end, other.end) };
  }

  // A range is its head, its whole pages and its tail. Head and tail each lie within one page.
  AddressRange head(size_t page) const  { return { start, MIN2(end, align_up(start, page)) }; }
  AddressRange pages(size_t page) const { return { align_up(start, page), align_down(end, page) }; }
  AddressRange tail(size_t page) const  { return { MAX2(align_up(start, page), align_down(end, page)), end }; }
};

#endif // SHARE_CRAC_ADDRESSRANGE_HPP
