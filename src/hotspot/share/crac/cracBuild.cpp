// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracBuild.hpp"
#include "crac/cracHost.hpp"
#include "crac/cracImagePath.hpp"
#include "crac/cracMessage.hpp"
#include "crac/crac_globals.hpp"
#include "crac_protocol.h"
#include "runtime/globals_extension.hpp"
#include "runtime/os.hpp"
#include "utilities/ostream.hpp"

static bool building = false;
static int runs = 0;
static const char* method = nullptr;

bool CracBuild::is_building() {
  return building;
}

int CracBuild::tool_runs() {
  return runs;
}

void CracBuild::describe(CracMessage* fields) {
  if (method != nullptr) {
    fields->add(CRAC_KEY_METHOD, "%s", method);
  }
}

static void checkpoint_to(const char* directory) {
  stringStream pattern;
  CracImagePath::quote(directory, &pattern);
  FLAG_SET_ERGO(CRaCCheckpointTo, pattern.base());
}

void CracBuild::initialize_arguments() {
  const char* const directory = ::getenv(CRAC_BUILD_VARIABLE);
  if (directory == nullptr) {
    return;
  }
  building = true;
  checkpoint_to(directory);
  FLAG_SET_ERGO_IF_DEFAULT(CRaCResources, "auto");
  if (const char* count = ::getenv(CRAC_RUNS_VARIABLE)) {
    runs = atoi(count);
    FLAG_SET_ERGO_IF_DEFAULT(CRaCWorkingDirectory, "command");
    if (const char* name = ::getenv(CRAC_METHOD_VARIABLE)) {
      method = os::strdup_check_oom(name);
    }
    // A JVM that the tool starts is not the tool.
    CracHost::remove_variable(CRAC_BUILD_VARIABLE);
    CracHost::remove_variable(CRAC_RUNS_VARIABLE);
    CracHost::remove_variable(CRAC_METHOD_VARIABLE);
  }
}

void CracBuild::after_restore(const CracMessage& message) {
  if (!building) {
    return;
  }
  checkpoint_to(message.get(CRAC_KEY_ORIGIN));
  // The copy that rehearses takes the place of the original, and replaces its image.
  building = message.is_true(CRAC_KEY_BUILDING);
  if (building) {
    CracImagePath::make_own();
  }
}
