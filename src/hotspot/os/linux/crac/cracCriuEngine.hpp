// SPDX-License-Identifier: GPL-2.0-only

#ifndef OS_LINUX_CRAC_CRACCRIUENGINE_HPP
#define OS_LINUX_CRAC_CRACCRIUENGINE_HPP

#include "crac/cracEngine.hpp"
#include "crac_engine_options.h"

// Has lib/cracengine, which runs CRIU, write an image of this process.
class CracCriuEngine : public CracEngine {
public:
  OptionsCheck check_options() const override;
  bool keeps_connections() const override { return is_option_on(CRAC_OPTION_TCP_ESTABLISHED); }
  bool renews_thread_ids() const override { return !is_option_on(CRAC_OPTION_KEEP_PIDS) && !keeps_connections(); }
  void checkpoint(const CracRequest& request, CracMessage* result) const override;
  void finish(JavaThread* current, CracMessage* result) const override;
};

#endif // OS_LINUX_CRAC_CRACCRIUENGINE_HPP
