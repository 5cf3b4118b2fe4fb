// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracArguments.hpp"
#include "crac/cracHost.hpp"
#include "crac/cracImagePath.hpp"
#include "crac/crac_globals.hpp"
#include "runtime/os.hpp"
#include "utilities/ostream.hpp"

// Counts the images of this JVM and of those that it descends from.
static int number = 0;

bool CracImagePath::expand(const char* pattern, const Values& values, outputStream* path) {
  for (const char* p = pattern; *p != '\0'; p++) {
    if (*p != '%') {
      path->put(*p);
      continue;
    }
    switch (*++p) {
      case '%': path->put('%');                       break;
      case 'p': path->print("%d", values.pid);        break;
      case 'g': path->print("%d", values.number); break;
      case 't': path->print_raw(values.time);         break;
      case 'u': path->print_raw(values.uuid);         break;
      default:  return false;
    }
  }
  return true;
}

static void expand_now(outputStream* path) {
  char time[32];
  struct tm fields;
  const time_t now = ::time(nullptr);
  strftime(time, sizeof(time), "%Y%m%dT%H%M%SZ", os::gmtime_pd(&now, &fields));

  u2 bits[8];
  CracHost::random_bytes(bits, sizeof(bits));
  stringStream uuid;
  uuid.print("%04x%04x-%04x-4%03x-%04x-%04x%04x%04x", bits[0], bits[1], bits[2], bits[3] & 0xfff,
             0x8000 | (bits[4] & 0x3fff), bits[5], bits[6], bits[7]);

  CracImagePath::expand(CRaCCheckpointTo, { os::current_process_id(), number + 1, time, uuid.base() }, path);
}

void CracImagePath::next(outputStream* path) {
  expand_now(path);
  number++;
}

void CracImagePath::give_back() {
  number--;
}

static char* origin_path = nullptr;

const char* CracImagePath::origin() {
  return origin_path == nullptr ? "" : origin_path;
}

void CracImagePath::set_origin(const char* path) {
  os::free(origin_path);
  origin_path = os::strdup_check_oom(path);
}

bool CracImagePath::check_pattern(outputStream* error) {
  stringStream path;
  const bool valid = expand(CRaCCheckpointTo, { 0, 0, "", "" }, &path);
  if (!valid) {
    error->print("-XX:CRaCCheckpointTo=%s: a %% must be followed by p, g, t, u or %%", CRaCCheckpointTo);
  }
  return valid;
}

bool CracImagePath::check_writable(outputStream* error) {
  if (!CracArguments::is_configured()) {
    return true;
  }
  stringStream expanded;
  expand_now(&expanded);
  char* path = os::strdup_check_oom(expanded.base());
  const int obstacle = find_obstacle(path);
  if (obstacle != 0) {
    error->print("-XX:CRaCCheckpointTo=%s: cannot write an image to %s: %s",
                 CRaCCheckpointTo, path, os::strerror(obstacle));
  }
  os::free(path);
  return obstacle == 0;
}
