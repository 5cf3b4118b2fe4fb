// SPDX-License-Identifier: GPL-2.0-only

#ifndef OS_LINUX_CRAC_CRACRESUMESOCKET_HPP
#define OS_LINUX_CRAC_CRACRESUMESOCKET_HPP

#include "memory/allocation.hpp"

class CracMessage;
class outputStream;

// The socket in the image directory through which java -XX:CRaCRestoreFrom resumes a held JVM.
class CracResumeSocket : public StackObj {
  int _directory = -1;
  int _socket = -1;

public:
  ~CracResumeSocket();

  bool listen(outputStream* error);

  // Negative unless it listens.
  int fd() const { return _socket; }

  // Returns a connection from a user who may attach, after reading its command, or -1.
  int accept(CracMessage* command) const;

  void remove() const;
};

#endif // OS_LINUX_CRAC_CRACRESUMESOCKET_HPP
