// SPDX-License-Identifier: GPL-2.0-only

#include "cds/cds_globals.hpp"
#include "crac/crac.hpp"
#include "crac/crac_globals.hpp"
#include "crac/cracArguments.hpp"
#include "crac/cracCpu.hpp"
#include "crac/cracEngine.hpp"
#include "crac/cracHost.hpp"
#include "crac/cracImagePath.hpp"
#include "crac_cpu_features.h"
#include "runtime/arguments.hpp"
#include "runtime/globals_extension.hpp"
#include "runtime/java.hpp"
#include "utilities/defaultStream.hpp"
#include "utilities/ostream.hpp"

static bool check_choice(const char* flag, const char* value, const char* choices, outputStream* error) {
  stringStream word;
  word.print(" %s ", value == nullptr ? "" : value);
  stringStream list;
  list.print(" %s ", choices);
  if (strchr(word.base() + 1, ' ')[1] == '\0' && strstr(list.base(), word.base()) != nullptr) {
    return true;
  }
  error->print("-XX:%s is one of: %s", flag, choices);
  return false;
}

bool CracArguments::check(outputStream* error) {
  return check_choice("CRaCEngine", CRaCEngine, "criu criuengine warp sim simengine pause pauseengine", error)
      && check_choice("CRaCHeapRelease", CRaCHeapRelease, "auto unmap zero none", error)
      && check_choice("CPUFeatures", CPUFeatures, "native generic " CRAC_CPU_LEVEL_NAMES " ignore", error)
      && check_choice("CheckCPUFeatures", CheckCPUFeatures, "compatible exact skip", error)
      && (!is_configured() || CracImagePath::check_pattern(error));
}

bool CracArguments::is_configured() {
  return CRaCCheckpointTo != nullptr && *CRaCCheckpointTo != '\0';
}

static bool has_restore_request() {
  return CRaCRestoreFrom != nullptr && *CRaCRestoreFrom != '\0';
}

// A command that serves every start also runs where the image is read-only.
static bool check_image_directory(outputStream* error) {
  if (!has_restore_request() || !CRaCIgnoreRestoreIfUnavailable) {
    return CracImagePath::check_writable(error);
  }
  stringStream obstacle;
  if (!CracImagePath::check_writable(&obstacle)) {
    jio_fprintf(defaultStream::error_stream(), "Warning: %s\n", obstacle.base());
  }
  return true;
}

jint Crac::initialize_arguments() {
  stringStream error;
  // The launcher serves this flag. It gets here with a tool, a child or a fallback, which all start normally.
  if (has_restore_request() && !Arguments::created_by_java_launcher() && !CRaCIgnoreRestoreIfUnavailable) {
    error.print("-XX:CRaCRestoreFrom needs the java launcher: a restore would replace the program that embeds this JVM");
  }
  if (error.size() > 0 || !CracArguments::check(&error) || !CracCpu::check_libc(&error) ||
      !check_image_directory(&error)) {
    jio_fprintf(defaultStream::error_stream(), "Error: %s\n", error.base());
    return JNI_EINVAL;
  }
  if (CRaCEngineOptions != nullptr) {
    switch (CracEngine::configured()->check_options()) {
      case CracEngine::OptionsCheck::valid:        break;
      case CracEngine::OptionsCheck::invalid:      return JNI_EINVAL;
      case CracEngine::OptionsCheck::help_printed: vm_exit(0);
    }
  }
  if (ShowCPUFeatures) {
    CracEngine::print_cpu_features();
  }
  CracHost::apply_flags();

  if (CracArguments::is_configured()) {
    CracHost::prepare_for_images();
#if INCLUDE_CDS
    // Relocation writes to every page of the archive, which puts them all into the image.
    if (FLAG_IS_DEFAULT(ArchiveRelocationMode)) {
      FLAG_SET_ERGO(ArchiveRelocationMode, 0);
    }
#endif
    // The time stamp counter of another host has nothing to do with this one's.
    if (FLAG_IS_DEFAULT(UseFastUnorderedTimeStamps)) {
      FLAG_SET_ERGO(UseFastUnorderedTimeStamps, false);
    }
  }
  return JNI_OK;
}
