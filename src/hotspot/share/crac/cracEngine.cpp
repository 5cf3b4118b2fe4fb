// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracEngine.hpp"
#include "crac/cracRequest.hpp"
#include "crac/cracSimEngine.hpp"
#include "crac/crac_globals.hpp"
#include "crac_engine_options.h"

static const CracSimEngine sim_engine;

bool CracEngine::is_option_on(const char* name) {
  bool on = false;
  CracOption option;
  for (const char* rest = CRaCEngineOptions; crac_next_option(&rest, &option); ) {
    on = crac_option_is(&option, name) ? crac_option_switch(&option) == 1 : on;
  }
  return on;
}

const CracEngine* CracEngine::configured() {
  if (CRaCSkipCheckpoint) {
    return &sim_engine;
  } else if (strncmp(CRaCEngine, "sim", 3) == 0) {
    return is_option_on(CRAC_OPTION_PAUSE) ? pause_engine() : &sim_engine;
  }
  return strncmp(CRaCEngine, "pause", 5) == 0 ? pause_engine() : image_engine();
}

const CracEngine* CracEngine::for_request(const CracRequest& request) {
  return request.options.is_true(CRAC_KEY_CALLBACKS) ? pause_engine() : configured();
}
