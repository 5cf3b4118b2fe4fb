/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_WRITERS_H
#define CRAC_WRITERS_H

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <unistd.h>

/* Whether any process has a file open for writing. The kernel tells only the file's owner, by refusing a lease. */
static inline bool crac_has_writer(const char* path) {
  const int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  /* A writer that comes meanwhile would otherwise end this process with SIGIO. */
  const bool has = fcntl(fd, F_SETSIG, SIGURG) == 0 && fcntl(fd, F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
  close(fd);
  return has;
}

#endif
