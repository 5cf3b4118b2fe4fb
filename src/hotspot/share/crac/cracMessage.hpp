// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_CRACMESSAGE_HPP
#define SHARE_CRAC_CRACMESSAGE_HPP

#include "crac_protocol.h"
#include "memory/allocation.hpp"
#include "oops/oopsHierarchy.hpp"
#include "utilities/exceptions.hpp"
#include "utilities/ostream.hpp"

// A message of crac_protocol.h. It may hold the environment, so it leaves no copy in freed memory, where the next
// image would have it.
class CracMessage : public StackObj {
  char* _bytes = nullptr;  // ends with a zero, which is the empty field
  size_t _size = 0;
  size_t _capacity = 0;

  static void wipe(char* bytes, size_t size);
  void release();

  NONCOPYABLE(CracMessage);

public:
  CracMessage() = default;
  ~CracMessage() { release(); }

  void add(CracKey key, const char* format, ...) ATTRIBUTE_PRINTF(3, 4);
  void conclude(CracOutcome outcome, const char* text);
  void add_encoded(const char* bytes, size_t size);
  void clear();

  // The value of the key's next field after the one that has the value 'after', or null.
  // Adding a field invalidates values.
  const char* next(CracKey key, const char* after = nullptr) const;

  // The last value of the key, or an empty string.
  const char* get(CracKey key) const;
  jlong number(CracKey key) const;
  bool is(CracKey key, const char* value) const { return strcmp(get(key), value) == 0; }
  bool is_true(CracKey key) const               { return is(key, "true"); }
  bool has_outcome(CracOutcome outcome) const   { return is(CRAC_KEY_OUTCOME, crac_outcome_name(outcome)); }

  const char* encoded() const { return _bytes == nullptr ? "" : _bytes; }
  size_t size() const         { return _size; }

  // For the class library.
  typeArrayOop to_array(TRAPS) const;

  bool send(int fd) const;
  bool receive(int fd);
};

#endif // SHARE_CRAC_CRACMESSAGE_HPP
