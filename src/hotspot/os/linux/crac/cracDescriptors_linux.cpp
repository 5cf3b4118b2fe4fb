// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracAttach.hpp"
#include "crac/cracDescriptors.hpp"
#include "crac/cracHeap.hpp"
#include "crac/cracListeners.hpp"
#include "crac/cracLogFiles.hpp"
#include "crac/cracMemoryFile.hpp"
#include "runtime/os.hpp"
#include "utilities/ostream.hpp"

#include <dirent.h>
#include <unistd.h>

// Calls function(fd, inode, target) for each open descriptor above stdio.
template <typename Function>
static bool for_each_descriptor(Function function) {
  DIR* const directory = os::opendir("/proc/self/fd");
  if (directory == nullptr) {
    return false;
  }
  while (const dirent* entry = os::readdir(directory)) {
    const int fd = atoi(entry->d_name);
    char target[PATH_MAX] = "";
    struct stat status;
    if (fd > STDERR_FILENO && fd != dirfd(directory) && ::fstat(fd, &status) == 0 &&
        ::readlinkat(dirfd(directory), entry->d_name, target, sizeof(target) - 1) >= 0) {
      function(fd, status.st_ino, target);
    }
  }
  os::closedir(directory);
  return true;
}

static CracDescriptors::Claims* inherited_pipes = nullptr;

void CracDescriptors::note_inherited() {
  inherited_pipes = new Claims();
  for_each_descriptor([](int fd, uint64_t inode, const char* target) {
    if (strstr(target, "pipe:") == target) {
      inherited_pipes->append({ fd, inode, CRAC_FATE_DETACH });
    }
  });
}

void CracDescriptors::refresh_inherited() {
  for (int i = 0; inherited_pipes != nullptr && i < inherited_pipes->length(); i++) {
    struct stat status;
    Claim& pipe = inherited_pipes->at(i);
    if (::fstat(pipe.fd, &status) == 0 && S_ISCHR(status.st_mode)) {
      pipe.inode = status.st_ino;
    }
  }
}

void CracDescriptors::add_own(Claims* claims) {
  CracAttach::add_claims(claims);
  CracListeners::add_claims(claims);
  CracLogFiles::add_claims(claims);
  CracMemoryFile::add_claim(claims);
  for (int i = 0; inherited_pipes != nullptr && i < inherited_pipes->length(); i++) {
    struct stat status;
    const Claim& pipe = inherited_pipes->at(i);
    if (::fstat(pipe.fd, &status) == 0 && status.st_ino == pipe.inode) {
      claims->append(pipe);
    }
  }
  const char* const heap_file = CracHeap::heap()->memory_file();
  if (heap_file != nullptr) {
    for_each_descriptor([&](int fd, uint64_t inode, const char* target) {
      if (strstr(target, heap_file) == target) {
        claims->append({ fd, inode, CRAC_FATE_KEEP });
      }
    });
  }
}

bool CracDescriptors::match_open(Claims* open, outputStream* mismatch, int ignored_fd) const {
  Claims all;
  add_own(&all);
  all.appendAll(&_claims);

  bool matched = true;
  const bool listed = for_each_descriptor([&](int fd, uint64_t inode, const char* target) {
    const int index = all.find_if([&](const Claim& claim) { return claim.fd == fd && claim.inode == inode; });
    if (index >= 0) {
      open->append(all.at(index));
    } else if (fd != ignored_fd && matched) {
      mismatch->print("Descriptor %d (%s) was opened during the checkpoint; "
                      "stop the thread that opens it from a Resource", fd, target);
      matched = false;
    }
  });
  if (!listed) {
    mismatch->print("Cannot list /proc/self/fd: %s", os::strerror(errno));
  }
  return listed && matched;
}
