// SPDX-License-Identifier: GPL-2.0-only

#include "cds/cds_globals.hpp"
#include "crac/crac.hpp"
#include "crac/cracCache.hpp"
#include "crac/crac_globals.hpp"
#include "crac/cracArguments.hpp"
#include "crac/cracAsserts.hpp"
#include "crac/cracBuild.hpp"
#include "crac/cracCpu.hpp"
#include "crac/cracEngine.hpp"
#include "crac/cracHost.hpp"
#include "crac/cracImagePath.hpp"
#include "crac/heapLimit.hpp"
#include "crac_cpu_features.h"
#include "crac_protocol.h"
#include "crac_spellings.h"
#include "jvm_io.h"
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

static bool check_age(outputStream* error) {
  if (CRaCMaxAge != nullptr && crac_parse_age(CRaCMaxAge) == 0) {
    error->print_raw(CRAC_MALFORMED_AGE);
    return false;
  }
  return true;
}

bool Crac::respell_flag(const char** flag, stringStream* buffer) {
  const CracSpelling* const spelling = crac_find_spelling(*flag);
  if (spelling != nullptr && spelling->ours == nullptr) {
    jio_fprintf(defaultStream::error_stream(), CRAC_IDLE_FLAG_FORMAT, *flag, spelling->reason);
    return true;
  } else if (spelling != nullptr) {
    buffer->print_raw(spelling->ours);
    buffer->print_raw(*flag + strlen(spelling->theirs));
    *flag = buffer->base();
  }
  return false;
}

// Other JDKs load an engine from a program or a library. Ours are built in.
static void name_engine_by_path() {
  const char* const file = CRaCEngine == nullptr ? nullptr : strrchr(CRaCEngine, '/');
  if (file != nullptr) {
    const char* const name = strstr(file, "simengine") != nullptr ? "sim" : strstr(file, "pauseengine") != nullptr ? "pause" : "criu";
    jio_fprintf(defaultStream::error_stream(), "Warning: %s is not run, since this JDK's engines are built in; "
                "its engine %s takes its place\n", CRaCEngine, name);
    FLAG_SET_ERGO(CRaCEngine, name);
  }
}

bool CracArguments::check(outputStream* error) {
  name_engine_by_path();
  stringStream level;
  level.print("%.*s", CPUFeatures == nullptr ? 0 : (int)strcspn(CPUFeatures, ","), CPUFeatures == nullptr ? "" : CPUFeatures);
  return check_choice("CRaCEngine", CRaCEngine, "criu criuengine warp sim simengine pause pauseengine", error)
      && check_choice("CRaCHeapRelease", CRaCHeapRelease, "auto unmap zero none", error)
      && check_choice("CRaCResources", CRaCResources, "strict auto", error)
      && check_choice("CRaCWorkingDirectory", CRaCWorkingDirectory, "image command", error)
      && check_choice("CPUFeatures", level.base(), "native " CRAC_CPU_LEVEL_NAMES " ignore", error)
      && CracCpu::check_additions(error)
      && check_age(error)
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
  if (CracCache::is_on()) {
    return true;
  }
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
  assert_before_other_threads();
  CracBuild::initialize_arguments();
  CracCache::initialize_arguments();
  CracImagePath::note_start();
  HeapLimit::note_arguments();

  stringStream error;
  // The launcher serves this flag. It gets here with a tool, a child or a fallback, which all start normally.
  if (has_restore_request() && !Arguments::created_by_java_launcher() && !CRaCIgnoreRestoreIfUnavailable) {
    error.print("-XX:CRaCRestoreFrom needs the java launcher: a restore would replace the program that embeds this JVM");
  }
  if (error.size() > 0 || !CracArguments::check(&error) || !CracCpu::check_libc(&error) ||
      !check_image_directory(&error) || !CracHost::initialize(&error)) {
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

void Crac::post_initialize() {
  HeapLimit::initialize();
}
