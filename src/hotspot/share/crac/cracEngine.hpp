// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_CRACENGINE_HPP
#define SHARE_CRAC_CRACENGINE_HPP

#include "memory/allocation.hpp"

class CracMessage;
class JavaThread;
struct CracRequest;

// What takes the checkpoint once the world is stopped. Engines have no state.
class CracEngine {
  // The platform provides these two.
  static const CracEngine* image_engine();
  static const CracEngine* pause_engine();

protected:
  // The last value of a key in CRaCEngineOptions is absent or "true".
  static bool is_option_on(const char* name);

public:
  enum class OptionsCheck { valid, invalid, help_printed };

  // The engine that the flags select.
  static const CracEngine* configured();
  static const CracEngine* for_request(const CracRequest& request);

  // Those that an image of this process would need.
  static void print_cpu_features();

  // Hands this process back to the engine, which reports the cause, or starts normally if the command allows it.
  [[noreturn]] static void abandon_restore(const CracMessage& command, const char* cause);

  // Checks CRaCEngineOptions, and prints what is wrong with them.
  virtual OptionsCheck check_options() const = 0;

  // Whether something else snapshots the process, with its descriptors and its freed memory.
  virtual bool is_callbacks_only() const { return false; }

  virtual bool keeps_connections() const { return false; }

  // Whether the threads of a copy have other ids than those in its image.
  virtual bool renews_thread_ids() const { return false; }

  // Runs in the requesting thread. If it returns false, the result says why.
  virtual bool prepare(JavaThread* current, CracMessage* result) const { return true; }

  // Runs in the VM thread, at a safepoint. The result has an outcome, and a text for the user.
  virtual void checkpoint(const CracRequest& request, CracMessage* result) const = 0;

  // Runs in the requesting thread after that safepoint, and may replace the result.
  virtual void finish(JavaThread* current, CracMessage* result) const {}
};

#endif // SHARE_CRAC_CRACENGINE_HPP
