// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_CRACSIMENGINE_HPP
#define SHARE_CRAC_CRACSIMENGINE_HPP

#include "crac/cracEngine.hpp"

// Takes no image and returns at once, as if restored: for testing an application's resources.
class CracSimEngine : public CracEngine {
public:
  OptionsCheck check_options() const override;
  void checkpoint(const CracRequest& request, CracMessage* result) const override;
};

#endif // SHARE_CRAC_CRACSIMENGINE_HPP
