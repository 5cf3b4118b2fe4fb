// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracAsserts.hpp"
#include "crac/crac_globals.hpp"
#include "crac/cracMessage.hpp"
#include "crac/cracSimEngine.hpp"
#include "crac_engine_options.h"
#include "jvm_io.h"
#include "utilities/defaultStream.hpp"

// Those that other JDKs take with any engine, or have flags for.
static bool is_about_images(const CracOption& option) {
  return crac_option_is(&option, "image_location") || crac_option_is(&option, "keep_running") ||
         crac_option_is(&option, "direct_map") || crac_option_is(&option, "lazy");
}

CracEngine::OptionsCheck CracSimEngine::check_options() const {
  // That flag stands in for an engine, whose options these are.
  if (CRaCSkipCheckpoint) {
    return OptionsCheck::valid;
  }
  CracOption option;
  for (const char* rest = CRaCEngineOptions; crac_next_option(&rest, &option); ) {
    if (crac_option_is(&option, CRAC_OPTION_HELP)) {
      jio_fprintf(defaultStream::output_stream(),
                  "Options of the sim and pause engines, given as -XX:CRaCEngineOptions=key=value,...\n"
                  "  pause  <true|false>  make the sim engine wait for a restore command (default: false)\n");
      return OptionsCheck::help_printed;
    } else if (is_about_images(option)) {
      jio_fprintf(defaultStream::error_stream(), "Warning: the CRaC engine option %.*s has nothing to do: this engine "
                  "writes no image\n", option.name_length, option.name);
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
  assert_vm_thread_at_safepoint();
  result->conclude(CRAC_OUTCOME_RESTORED, "Checkpoint and restore simulated: no image was written");
}
