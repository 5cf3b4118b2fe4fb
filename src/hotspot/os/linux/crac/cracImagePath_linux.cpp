// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracImagePath.hpp"
#include "runtime/os.hpp"

#include <errno.h>
#include <unistd.h>

int CracImagePath::find_obstacle(char* path) {
  struct stat status;
  const char* existing = path;
  while (os::stat(existing, &status) != 0) {
    char* slash = strrchr(path, '/');
    if ((errno != ENOENT && errno != ENOTDIR) || existing != path) {
      return errno;
    } else if (slash == nullptr || slash == path) {
      existing = slash == nullptr ? "." : "/";
    } else {
      *slash = '\0';
    }
  }
  if (!S_ISDIR(status.st_mode)) {
    return ENOTDIR;
  }
  return ::access(existing, W_OK | X_OK) == 0 ? 0 : errno;
}
