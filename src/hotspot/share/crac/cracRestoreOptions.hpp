// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_CRACRESTOREOPTIONS_HPP
#define SHARE_CRAC_CRACRESTOREOPTIONS_HPP

#include "memory/allocation.hpp"
#include "utilities/ostream.hpp"

class CracMessage;
class JVMFlag;

// The options and the main class of the command that restored this JVM.
class CracRestoreOptions : public StackObj {
  const CracMessage& _command;
  CracMessage* const _for_java;
  stringStream _error;

  bool apply_option(const char* option);
  bool apply_property(const char* option);
  bool apply_flag(const char* option);
  bool set_flag(JVMFlag* flag, const char* value);
  bool apply_heap_size(const char* option, const char* size);
  bool apply_initial_heap_size(const char* option, const char* size);
  bool apply_percentage(JVMFlag* flag, const char* value);
  bool apply_processor_count(const char* value);
  bool apply_direct_memory(const char* value);
  bool apply_agent(const char* option, const char* agent);
  bool apply_other(const char* option);
  bool apply_main();
  bool apply_directory();
  bool is_compared() const;
  bool refuse(const char* option);
  void print_base_of(const char* path, outputStream* base) const;

public:
  CracRestoreOptions(const CracMessage& command, CracMessage* for_java) : _command(command), _for_java(for_java) {}

  // Applies what concerns the VM, and passes the rest on to the class library.
  bool apply();

  const char* error() const { return _error.base(); }
};

#endif // SHARE_CRAC_CRACRESTOREOPTIONS_HPP
