// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracMessage.hpp"
#include "runtime/os.hpp"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

void CracMessage::add(const char* format, ...) {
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

const char* CracMessage::next(const char* key, const char* after) const {
  const size_t length = strlen(key);
  const char* field = after == nullptr ? encoded() : after + strlen(after) + 1;
  for (; field < encoded() + size(); field += strlen(field) + 1) {
    if (strncmp(field, key, length) == 0 && field[length] == '=') {
      return field + length + 1;
    }
  }
  return nullptr;
}

const char* CracMessage::get(const char* key) const {
  const char* last = "";
  for (const char* value = next(key); value != nullptr; value = next(key, value)) {
    last = value;
  }
  return last;
}

jlong CracMessage::number(const char* key) const {
  return strtoll(get(key), nullptr, 10);
}

bool CracMessage::send(int fd) const {
  // The stream keeps a zero after its content, which is the empty field.
  const char* const end = encoded() + size() + 1;
  for (const char* p = encoded(); p < end; ) {
    const ssize_t count = ::send(fd, p, end - p, MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) {
      return false;
    }
    p += MAX2<ssize_t>(count, 0);
  }
  return true;
}

bool CracMessage::receive(int fd) {
  clear();
  // The two sides take turns, so nothing follows the empty field.
  for (char previous = '\0'; ; ) {
    char buffer[4096];
    const ssize_t count = ::read(fd, buffer, sizeof(buffer));
    if (count == 0 || (count < 0 && errno != EINTR)) {
      clear();
      return false;
    } else if (count > 0) {
      const bool ended = buffer[count - 1] == '\0' && (count > 1 ? buffer[count - 2] : previous) == '\0';
      add_encoded(buffer, ended ? count - 1 : count);
      if (ended) {
        return true;
      }
      previous = buffer[count - 1];
    }
  }
}
