// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracHost.hpp"
#include "crac/cracMessage.hpp"

#include <initializer_list>
#include <stdlib.h>
#include <time.h>

void CracHost::remove_variable(const char* name) {
  ::unsetenv(name);
}

void CracHost::merge_environment(const CracMessage& message, bool replace, CracMessage* for_java) {
  auto print_zone = [](outputStream* zone) { zone->print("%s", ::getenv("TZ") == nullptr ? "\n" : ::getenv("TZ")); };
  stringStream old_zone, new_zone;
  print_zone(&old_zone);
  if (replace) {
    ::clearenv();
  }
  for (const char* variable = message.next(CRAC_KEY_ENV); variable != nullptr; variable = message.next(CRAC_KEY_ENV, variable)) {
    const char* const equals = strchr(variable, '=');
    if (equals != nullptr) {
      stringStream name;
      name.write(variable, equals - variable);
      ::setenv(name.base(), equals + 1, true /* overwrite */);
    }
  }
  // Those sockets have other numbers here.
  for (const char* name : { "LISTEN_FDS", "LISTEN_PID", "LISTEN_FDNAMES" }) {
    remove_variable(name);
  }
  print_zone(&new_zone);
  if (strcmp(old_zone.base(), new_zone.base()) != 0) {
    ::tzset();
    for_java->add(CRAC_KEY_NEW_ZONE, "true");
  }
}
