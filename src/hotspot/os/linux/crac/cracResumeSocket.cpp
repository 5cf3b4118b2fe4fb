// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracImagePath.hpp"
#include "crac/cracMessage.hpp"
#include "crac/cracResumeSocket.hpp"
#include "os_posix.hpp"
#include "runtime/os.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

CracResumeSocket::~CracResumeSocket() {
  ::close(_socket);
  ::close(_directory);
}

static void unlink_socket(int directory) {
  struct stat status;
  if (::fstatat(directory, CRAC_RESUME_SOCKET, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISSOCK(status.st_mode)) {
    ::unlinkat(directory, CRAC_RESUME_SOCKET, 0);
  }
}

bool CracResumeSocket::listen(outputStream* error) {
  stringStream path;
  CracImagePath::next(&path);
  for (const char* slash = path.base(); (slash = strchr(slash + 1, '/')) != nullptr && slash[1] != '\0'; ) {
    stringStream parent;
    parent.write(path.base(), slash - path.base());
    ::mkdir(parent.base(), 0777);
  }
  ::mkdir(path.base(), 0700);
  _directory = ::open(path.base(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (_directory >= 0) {
    unlink_socket(_directory);
    _socket = ::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  }

  // The directory's own path may be too long for a socket's address.
  sockaddr_un address = { AF_UNIX, "" };
  os::snprintf_checked(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d/%s", _directory, CRAC_RESUME_SOCKET);
  if (_socket < 0 || ::bind(_socket, (sockaddr*)&address, sizeof(address)) != 0 || ::listen(_socket, 5) != 0) {
    error->print("cannot create %s/%s: %s", path.base(), CRAC_RESUME_SOCKET, os::strerror(errno));
    return false;
  }

  // Scripts wait for this file, so it comes last, and whole.
  const char* const draft = CRAC_RESUME_SOCKET ".pid";
  const int file = ::openat(_directory, draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
  if (::dprintf(file, "%d\n", os::current_process_id()) < 0 || ::close(file) != 0 ||
      ::renameat(_directory, draft, _directory, CRAC_PID_FILE) != 0) {
    error->print("cannot write %s/%s: %s", path.base(), CRAC_PID_FILE, os::strerror(errno));
    unlink_socket(_directory);
    return false;
  }
  return true;
}

int CracResumeSocket::accept(CracMessage* command) const {
  const int connection = ::accept4(_socket, nullptr, nullptr, SOCK_CLOEXEC);
  const timeval patience = { 5, 0 };
  ucred peer;
  socklen_t length = sizeof(peer);
  if (connection >= 0 && ::getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &length) == 0 &&
      os::Posix::matches_effective_uid_and_gid_or_root(peer.uid, peer.gid) &&
      ::setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience)) == 0 &&
      command->receive(connection)) {
    return connection;
  }
  ::close(connection);
  return -1;
}

void CracResumeSocket::remove() const {
  if (_socket >= 0) {
    ::unlinkat(_directory, CRAC_PID_FILE, 0);
    unlink_socket(_directory);
  }
}
