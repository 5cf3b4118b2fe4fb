// SPDX-License-Identifier: GPL-2.0-only

#ifndef OS_LINUX_CRAC_CRACRESTOREDFILES_HPP
#define OS_LINUX_CRAC_CRACRESTOREDFILES_HPP

#include "memory/allStatic.hpp"

class CracMessage;
class outputStream;

// What only the restored process itself can do for the files that the engine has opened.
class CracRestoredFiles : AllStatic {
public:
  // Maps the copy's own instances of deleted files. The image had those ranges as plain memory.
  static bool map_deleted(const CracMessage& message, outputStream* error);

  // Turns the engine's locks into POSIX locks again. No descriptor of those files may be closed afterwards.
  static bool take_locks(const CracMessage& message, outputStream* error);
};

#endif // OS_LINUX_CRAC_CRACRESTOREDFILES_HPP
