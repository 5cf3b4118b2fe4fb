// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracCriuEngine.hpp"
#include "crac/cracEngine.hpp"
#include "crac/cracPauseEngine.hpp"
#include "crac/cracRequest.hpp"
#include "crac/cracSimEngine.hpp"
#include "crac/crac_globals.hpp"

static const CracCriuEngine criu_engine;
static const CracPauseEngine pause_engine;
static const CracSimEngine sim_engine;

bool CracEngine::is_option_on(const char* key) {
  const size_t length = strlen(key);
  bool on = false;
  for (const char* p = CRaCEngineOptions; p != nullptr && *p != '\0'; p += strspn(p, ",\n")) {
    const size_t item = strcspn(p, ",\n");
    if (strncmp(p, key, length) == 0 && (item == length || p[length] == '=')) {
      on = item == length || strncasecmp(p + length, "=true", item - length) == 0;
    }
    p += item;
  }
  return on;
}

const CracEngine* CracEngine::configured() {
  if (strncmp(CRaCEngine, "sim", 3) == 0) {
    return is_option_on("pause") ? static_cast<const CracEngine*>(&pause_engine) : &sim_engine;
  }
  return strncmp(CRaCEngine, "pause", 5) == 0 ? static_cast<const CracEngine*>(&pause_engine) : &criu_engine;
}

const CracEngine* CracEngine::for_request(const CracRequest& request) {
  return request.options.is("callbacks", "true") ? &pause_engine : configured();
}
