// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_CRACMESSAGE_HPP
#define SHARE_CRAC_CRACMESSAGE_HPP

#include "memory/allocation.hpp"
#include "utilities/ostream.hpp"

// The fields that the class library, the VM and an engine exchange. Each is
// "key=value" and a zero byte, and a key may repeat. On a descriptor, an empty
// field ends the message.
class CracMessage : public StackObj {
  stringStream _bytes;

public:
  void add(const char* format, ...) ATTRIBUTE_PRINTF(2, 3);
  void add_encoded(const char* bytes, size_t size) { _bytes.write(bytes, size); }
  void clear()                                     { _bytes.reset(); }

  // The value of the key's next field after the one that has the value 'after', or null.
  // Adding a field invalidates values.
  const char* next(const char* key, const char* after = nullptr) const;

  // The last value of the key, or an empty string.
  const char* get(const char* key) const;
  jlong number(const char* key) const;
  bool is(const char* key, const char* value) const { return strcmp(get(key), value) == 0; }

  const char* encoded() const { return _bytes.base(); }
  size_t size() const         { return _bytes.size(); }

  bool send(int fd) const;
  bool receive(int fd);
};

#endif // SHARE_CRAC_CRACMESSAGE_HPP
