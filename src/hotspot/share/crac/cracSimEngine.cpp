// SPDX-License-Identifier: GPL-2.0-only

#include "crac/crac_globals.hpp"
#include "crac/cracMessage.hpp"
#include "crac/cracSimEngine.hpp"
#include "crac_engine_options.h"
#include "jvm_io.h"
#include "utilities/defaultStream.hpp"

CracEngine::OptionsCheck CracSimEngine::check_options() const {
  CracOption option;
  for (const char* rest = CRaCEngineOptions; crac_next_option(&rest, &option); ) {
    if (crac_option_is(&option, CRAC_OPTION_HELP)) {
      jio_fprintf(defaultStream::output_stream(),
                  "Options of the sim and pause engines, given as -XX:CRaCEngineOptions=key=value,...\n"
                  "  pause  <true|false>  make the sim engine wait for a restore command (default: false)\n");
      return OptionsCheck::help_printed;
    } else if (!crac_option_is(&option, CRAC_OPTION_PAUSE)) {
      jio_fprintf(defaultStream::error_stream(),
                  "Error: unknown CRaC engine option '%.*s'; -XX:CRaCEngineOptions=help lists them\n",
                  option.name_length, option.name);
      return OptionsCheck::invalid;
    }
  }
  return OptionsCheck::valid;
}

void CracSimEngine::checkpoint(const CracRequest& request, CracMessage* result) const {
  result->conclude(CRAC_OUTCOME_RESTORED, "Checkpoint and restore simulated: no image was written");
}
