// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_CRACLOGFILES_HPP
#define SHARE_CRAC_CRACLOGFILES_HPP

#include "crac/cracDescriptors.hpp"
#include "memory/allStatic.hpp"
#include "utilities/globalDefinitions.hpp"
#include "utilities/macros.hpp"

class LogFileOutput;

// The log files that the VM opens anew in each copy: that of LogVMOutput, and those of -Xlog with a %p.
class CracLogFiles : AllStatic {
  template <typename Function>
  static void for_each_file(Function function);
  static bool has_pid_in_name(const LogFileOutput* output);
  static void renew(LogFileOutput* output);
  static void renew_vm_log();

public:
  // Returns its argument.
  static FILE* note_vm_log(FILE* file) NOT_CRAC_RETURN_(file);
  // A compiler's scratch file loses its name, so that each copy gets its own. It is then read through the new one.
  static void make_private(FILE* file, char* name, size_t name_size) NOT_CRAC_RETURN;

  static void add_claims(CracDescriptors::Claims* claims);
  // Whatever is buffered would be written again by every copy.
  static void flush();
  // In a new process, before and after the options of its command.
  static void renew_outputs();
  static void follow_flags(bool new_process);
};

#endif // SHARE_CRAC_CRACLOGFILES_HPP
