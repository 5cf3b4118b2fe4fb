// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_VMCHECKPOINT_HPP
#define SHARE_CRAC_VMCHECKPOINT_HPP

#include "crac/unusedMemoryOperation.hpp"

class CracEngine;
class CracMessage;
class CracQuiet;
struct CracRequest;

// The part of a checkpoint, and of each restore from it, for which the world is stopped.
class VM_Checkpoint : public VM_UnusedMemoryOperation {
  CracRequest* const _request;
  const CracEngine* const _engine;
  CracMessage* const _result;
  const CracQuiet* const _quiet;

  bool native_calls_return();
  bool descriptors_fit();
  bool adapters_are_in_time();
  void prepare_malloc_for_image();

public:
  VM_Checkpoint(CracRequest* request, CracMessage* result, const CracQuiet* quiet);

  const char* name() const override { return "Checkpoint"; }
  void doit() override;
};

#endif // SHARE_CRAC_VMCHECKPOINT_HPP
