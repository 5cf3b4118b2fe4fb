// SPDX-License-Identifier: GPL-2.0-only

#ifndef OS_LINUX_CRAC_CRACCRIUENGINE_HPP
#define OS_LINUX_CRAC_CRACCRIUENGINE_HPP

#include "crac/cracEngine.hpp"

// Has lib/cracengine, which runs CRIU, write an image of this process.
class CracCriuEngine : public CracEngine {
public:
  OptionsCheck check_options() const override;
  bool keeps_connections() const override { return is_option_on("tcp_established"); }
  bool renews_thread_ids() const override { return !is_option_on("keep_pids") && !keeps_connections(); }
  void checkpoint(const CracRequest& request, CracMessage* result) const override;

  // Those that an image of this process would need.
  static void print_cpu_features();

  // Hands this process back to the engine, which reports the cause, or starts normally if the command allows it.
  [[noreturn]] static void abandon_restore(const CracMessage& command, const char* cause);
};

#endif // OS_LINUX_CRAC_CRACCRIUENGINE_HPP
