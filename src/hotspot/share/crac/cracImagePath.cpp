// SPDX-License-Identifier: GPL-2.0-only

#include "classfile/altHashing.hpp"
#include "crac/cracArguments.hpp"
#include "crac/cracHost.hpp"
#include "crac/cracImagePath.hpp"
#include "crac/crac_globals.hpp"
#include "crac_cpu_features.h"
#include "gc/shared/gc_globals.hpp"
#include "runtime/init.hpp"
#include "runtime/os.hpp"
#include "runtime/vm_version.hpp"
#include "utilities/ostream.hpp"

// Counts the images of this JVM and of those that it descends from.
static int number = 0;

static jlong started = 0, restored = 0;

void CracImagePath::note_start() {
  restored = ::time(nullptr);
  started = started == 0 ? restored : started;
}

static void print_time(jlong seconds, outputStream* out) {
  char text[32];
  struct tm fields;
  const time_t time = seconds;
  strftime(text, sizeof(text), "%Y%m%dT%H%M%SZ", os::gmtime_pd(&time, &fields));
  out->print_raw(text);
}

static bool print_value(char letter, const CracImagePath::Values& values, outputStream* out) {
  switch (letter) {
    case '%': out->put('%');                              break;
    case 'a': out->print_raw(CRAC_CPU_ARCHITECTURE);      break;
    case 'b': print_time(values.started, out);            break;
    case 'B': out->print(JLONG_FORMAT, values.started);   break;
    case 'c': out->print("%d", values.processors);        break;
    case 'f': out->print_raw(values.features);            break;
    case 'g': out->print("%d", values.number);            break;
    case 'm': out->print(EXACTFMT, EXACTFMTARGS(values.heap)); break;
    case 'p': out->print("%d", values.pid);               break;
    case 'r': print_time(values.restored, out);           break;
    case 'R': out->print(JLONG_FORMAT, values.restored);  break;
    case 't': print_time(values.now, out);                break;
    case 'T': out->print(JLONG_FORMAT, values.now);       break;
    case 'u': out->print_raw(values.uuid);                break;
    default:  return false;
  }
  return true;
}

bool CracImagePath::expand(const char* pattern, const Values& values, outputStream* path) {
  for (const char* p = pattern; *p != '\0'; p++) {
    if (*p != '%') {
      path->put(*p);
      continue;
    }
    const char* const width = p + 1;
    const size_t digits = strspn(width, "0123456789");
    p = width + digits;
    stringStream value;
    if (digits > 3 || !print_value(*p, values, &value)) {
      return false;
    }
    for (int length = (int)value.size(); length < atoi(width); length++) {
      path->put(*width == '0' ? '0' : ' ');
    }
    path->print_raw(value.base());
  }
  return true;
}

void CracImagePath::quote(const char* path, outputStream* pattern) {
  for (const char* c = path; *c != '\0'; c++) {
    pattern->print_raw(*c == '%' ? "%%" : c, *c == '%' ? 2 : 1);
  }
}

static void expand_now(outputStream* path) {
  u2 bits[8];
  CracHost::random_bytes(bits, sizeof(bits));
  stringStream uuid;
  uuid.print("%04x%04x-%04x-4%03x-%04x-%04x%04x%04x", bits[0], bits[1], bits[2], bits[3] & 0xfff,
             0x8000 | (bits[4] & 0x3fff), bits[5], bits[6], bits[7]);

  // The first check of the directory comes before the CPU is examined.
  const char* const names = is_init_completed() ? VM_Version::features_string() : "";
  stringStream features;
  features.print("%08x", AltHashing::halfsiphash_32(0, names, checked_cast<int>(strlen(names))));

  CracImagePath::expand(CRaCCheckpointTo, { os::current_process_id(), number + 1, os::active_processor_count(), MaxHeapSize,
                                            ::time(nullptr), started, restored, features.base(), uuid.base() }, path);
}

void CracImagePath::next(outputStream* path) {
  expand_now(path);
  number++;
}

void CracImagePath::give_back() {
  number--;
}

static bool inherited = false;

bool CracImagePath::is_inherited() {
  return inherited;
}

void CracImagePath::inherit() {
  inherited = true;
}

void CracImagePath::make_own() {
  inherited = false;
}

bool CracImagePath::check_pattern(outputStream* error) {
  stringStream path;
  const bool valid = expand(CRaCCheckpointTo, { 0, 0, 0, 0, 0, 0, 0, "", "" }, &path);
  if (!valid) {
    error->print("-XX:CRaCCheckpointTo=%s: a %% must be followed by one of a b B c f g m p r R t T u %%", CRaCCheckpointTo);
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
