// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_CRACDCMDS_HPP
#define SHARE_CRAC_CRACDCMDS_HPP

#include "crac_protocol.h"
#include "services/diagnosticArgument.hpp"
#include "services/diagnosticFramework.hpp"

class CheckpointDCmd : public DCmdWithParser {
  DCmdArgument<bool> _dry_run;
  DCmdArgument<char*> _mode;
  DCmdArgument<jlong> _timeout;
  DCmdArgument<char*> _resume;
  DCmdArgument<char*> _resources;
  DCmdArgument<char*> _policy;
  DCmdArgument<char*> _labels;
  DCmdArgument<char*> _metrics;
  DCmdArgument<char*> _clone;

public:
  CheckpointDCmd(outputStream* output, bool heap);

  static int num_arguments()       { return 9; }
  static const char* name()        { return "JDK.checkpoint"; }
  static const char* description() { return "Take a checkpoint, and return when its image is complete."; }
  static const char* impact()      { return "High: Stops the application, and usually ends the JVM."; }

  void execute(DCmdSource source, TRAPS) override;
};

// A held JVM serves this command itself, see CracPauseEngine. Here it only gets refused.
class RestoreDCmd : public DCmd {
public:
  RestoreDCmd(outputStream* output, bool heap) : DCmd(output, heap) {}

  static const char* name()        { return "JDK.restore"; }
  static const char* description() {
    return "Resume a JVM that JDK.checkpoint mode=callbacks holds. "
           "Takes any number of -D<name>=<value>, env=<name>=<value> and entropy=<text>.";
  }
  static const char* impact()      { return "Low"; }

  void parse(CmdLine* line, char delim, TRAPS) override {}
  void execute(DCmdSource source, TRAPS) override;
};

class ZeroUnusedMemoryDCmd : public DCmd {
public:
  ZeroUnusedMemoryDCmd(outputStream* output, bool heap) : DCmd(output, heap) {}

  static const char* name()        { return "System.zero_unused_memory"; }
  static const char* description() { return "Collect the heap, and fill the JVM's unused memory with zeros."; }
  static const char* impact()      { return "High: Depends on Java heap size and content."; }

  void execute(DCmdSource source, TRAPS) override;
};

// For jcrac build, which warms a program up until its compilers have gone quiet.
class CompilerTimeDCmd : public DCmd {
public:
  CompilerTimeDCmd(outputStream* output, bool heap) : DCmd(output, heap) {}

  static const char* name()        { return CRAC_COMPILER_TIME_COMMAND; }
  static const char* description() { return "Print the milliseconds that the compiler threads have computed for."; }
  static const char* impact()      { return "Low"; }

  void execute(DCmdSource source, TRAPS) override;
};

#endif // SHARE_CRAC_CRACDCMDS_HPP
