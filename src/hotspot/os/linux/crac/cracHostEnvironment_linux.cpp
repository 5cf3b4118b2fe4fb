// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracHost.hpp"
#include "crac/cracMessage.hpp"

#include <stdlib.h>
#include <time.h>

void CracHost::merge_environment(const CracMessage& message, CracMessage* for_java) {
  for (const char* variable = message.next(CRAC_KEY_ENV); variable != nullptr; variable = message.next(CRAC_KEY_ENV, variable)) {
    const char* const equals = strchr(variable, '=');
    if (equals != nullptr) {
      stringStream name;
      name.write(variable, equals - variable);
      const char* const old = ::getenv(name.base());
      const bool moves_zone = strcmp(name.base(), "TZ") == 0 && (old == nullptr || strcmp(old, equals + 1) != 0);
      ::setenv(name.base(), equals + 1, true /* overwrite */);
      if (moves_zone) {
        ::tzset();
        for_java->add(CRAC_KEY_NEW_ZONE, "true");
      }
    }
  }
}
