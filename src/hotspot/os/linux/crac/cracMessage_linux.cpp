// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracMessage.hpp"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

bool CracMessage::send(int fd) const {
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
  // If a second answer has come already, its fields are added, and win.
  for (char previous = '\0'; ; ) {
    char buffer[4096];
    const ssize_t count = ::read(fd, buffer, sizeof(buffer));
    if (count == 0 || (count < 0 && errno != EINTR)) {
      clear();
      return false;
    } else if (count > 0) {
      const bool ended = buffer[count - 1] == '\0' && (count > 1 ? buffer[count - 2] : previous) == '\0';
      add_encoded(buffer, ended ? count - 1 : count);
      previous = buffer[count - 1];
      wipe(buffer, count);
      if (ended) {
        return true;
      }
    }
  }
}
