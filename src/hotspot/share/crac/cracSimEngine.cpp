// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracMessage.hpp"
#include "crac/cracSimEngine.hpp"
#include "crac/crac_globals.hpp"
#include "jvm_io.h"
#include "utilities/defaultStream.hpp"

CracEngine::OptionsCheck CracSimEngine::check_options() const {
  for (const char* p = CRaCEngineOptions; *(p += strspn(p, ",\n")) != '\0'; p += strcspn(p, ",\n")) {
    const int length = checked_cast<int>(strcspn(p, "=,\n"));
    if (length == 4 && strncmp(p, "help", length) == 0) {
      jio_fprintf(defaultStream::output_stream(),
                  "Options of the sim and pause engines, given as -XX:CRaCEngineOptions=key=value,...\n"
                  "  pause  <true|false>  make the sim engine wait for a restore command (default: false)\n");
      return OptionsCheck::help_printed;
    } else if (length != 5 || strncmp(p, "pause", length) != 0) {
      jio_fprintf(defaultStream::error_stream(),
                  "Error: unknown CRaC engine option '%.*s'; -XX:CRaCEngineOptions=help lists them\n", length, p);
      return OptionsCheck::invalid;
    }
  }
  return OptionsCheck::valid;
}

void CracSimEngine::checkpoint(const CracRequest& request, CracMessage* result) const {
  result->add("outcome=restored");
  result->add("text=Checkpoint and restore simulated: no image was written");
}
