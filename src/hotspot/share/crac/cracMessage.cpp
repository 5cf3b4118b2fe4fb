// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracMessage.hpp"
#include "memory/oopFactory.hpp"
#include "oops/typeArrayOop.inline.hpp"
#include "runtime/javaThread.hpp"
#include "runtime/os.hpp"

void CracMessage::wipe(char* bytes, size_t size) {
  // A compiler drops a memset of what is not read again.
  static void* (*const volatile set)(void*, int, size_t) = memset;
  if (size > 0) {
    set(bytes, 0, size);
  }
}

void CracMessage::release() {
  wipe(_bytes, _size);
  FREE_C_HEAP_ARRAY(char, _bytes);
}

void CracMessage::clear() {
  wipe(_bytes, _size);
  _size = 0;
}

void CracMessage::add_encoded(const char* bytes, size_t size) {
  if (_size + size >= _capacity) {
    _capacity = 2 * (_size + size) + 256;
    char* const larger = NEW_C_HEAP_ARRAY(char, _capacity, mtInternal);
    memcpy(larger, encoded(), _size);
    release();
    _bytes = larger;
  }
  memcpy(_bytes + _size, bytes, size);
  _size += size;
  _bytes[_size] = '\0';
}

void CracMessage::add(CracKey key, const char* format, ...) {
  add_encoded(crac_key_name(key), strlen(crac_key_name(key)));
  add_encoded("=", 1);
  // An outputStream would cut a long value short.
  va_list args;
  va_start(args, format);
  const size_t size = os::vsnprintf(nullptr, 0, format, args) + 1;
  va_end(args);

  char* field = NEW_C_HEAP_ARRAY(char, size, mtInternal);
  va_start(args, format);
  os::vsnprintf(field, size, format, args);
  va_end(args);
  add_encoded(field, size);
  FREE_C_HEAP_ARRAY(char, field);
}

void CracMessage::conclude(CracOutcome outcome, const char* text) {
  add(CRAC_KEY_OUTCOME, "%s", crac_outcome_name(outcome));
  add(CRAC_KEY_TEXT, "%s", text);
}

const char* CracMessage::next(CracKey key, const char* after) const {
  const char* field = after == nullptr ? encoded() : after + strlen(after) + 1;
  for (; field < encoded() + size(); field += strlen(field) + 1) {
    if (const char* value = crac_field_value(field, key)) {
      return value;
    }
  }
  return nullptr;
}

const char* CracMessage::get(CracKey key) const {
  const char* last = "";
  for (const char* value = next(key); value != nullptr; value = next(key, value)) {
    last = value;
  }
  return last;
}

jlong CracMessage::number(CracKey key) const {
  return strtoll(get(key), nullptr, 10);
}

typeArrayOop CracMessage::to_array(TRAPS) const {
  const typeArrayOop array = oopFactory::new_byteArray(checked_cast<int>(size()), CHECK_NULL);
  memcpy(array->base(T_BYTE), encoded(), size());
  return array;
}
