// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracCloneEntropy.hpp"
#include "runtime/os.hpp"
#include "utilities/ostream.hpp"

#include <glob.h>
#include <stdio.h>
#include <string.h>

// The driver can be there without a device: before Linux 6.10 it does not match that of Firecracker 1.15.
// It is on the bus "acpi" in those kernels, and on "platform" in later ones.
static bool kernel_reseeds() {
  glob_t devices = {};
  const bool found = ::glob("/sys/bus/*/drivers/vmgenid/*/driver", GLOB_NOSORT, nullptr, &devices) == 0;
  ::globfree(&devices);
  return found;
}

static bool lists_feature(const char* line, const char* key, const char* feature) {
  if (strncmp(line, key, strlen(key)) != 0) {
    return false;
  }
  for (const char* word = line; *word != '\0'; word += strspn(word, " \n")) {
    const size_t length = strcspn(word, " \n");
    if (length == strlen(feature) && strncmp(word, feature, length) == 0) {
      return true;
    }
    word += length;
  }
  return false;
}

// CracCpu::noise() draws from it. Unlike the CPU itself, the kernel does not list one that it knows to be broken.
static bool cpu_has_generator() {
  FILE* const file = os::fopen("/proc/cpuinfo", "r");
  if (file == nullptr) {
    return false;
  }
  bool found = false;
  char line[4096];
  while (!found && ::fgets(line, sizeof(line), file) != nullptr) {
    found = lists_feature(line, "flags", "rdrand") || lists_feature(line, "Features", "rng");
  }
  ::fclose(file);
  return found;
}

bool CracCloneEntropy::check(outputStream* error) {
  if (kernel_reseeds() || cpu_has_generator()) {
    return true;
  }
  error->print("resume=auto finds nothing that makes clones differ: /sys shows no device with the driver vmgenid, "
               "and the CPU has no random generator. Load that driver, which before Linux 6.10 needs Firecracker 1.16, "
               "or resume each clone with JDK.restore entropy=TEXT");
  return false;
}
