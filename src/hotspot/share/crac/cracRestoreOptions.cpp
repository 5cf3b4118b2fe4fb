// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracArguments.hpp"
#include "crac/cracAsserts.hpp"
#include "crac/cracHost.hpp"
#include "crac/cracImagePath.hpp"
#include "crac/cracMessage.hpp"
#include "crac/cracRestoreOptions.hpp"
#include "crac/crac_globals.hpp"
#include "crac/heapLimit.hpp"
#include "gc/shared/gc_globals.hpp"
#include "jvm_io.h"
#include "logging/logConfiguration.hpp"
#include "runtime/arguments.hpp"
#include "runtime/flags/jvmFlagAccess.hpp"
#include "runtime/globals.hpp"
#include "runtime/globals_extension.hpp"
#include "runtime/os.hpp"
#include "services/writeableFlags.hpp"
#include "utilities/defaultStream.hpp"
#include "utilities/formatBuffer.hpp"
#include "utilities/growableArray.hpp"
#include "utilities/parseInteger.hpp"

#include <initializer_list>

// What follows the prefix, or null.
static const char* after(const char* text, const char* prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : nullptr;
}

static bool was_given_at_start(const char* option) {
  for (int i = 0; i < Arguments::num_jvm_args(); i++) {
    if (strcmp(Arguments::jvm_args_array()[i], option) == 0) {
      return true;
    }
  }
  return false;
}

template <typename T>
static bool integer_equals(const char* text, T value) {
  T parsed;
  return parse_integer(text, &parsed) && parsed == value;
}

static bool has_value(const JVMFlag* flag, const char* text) {
  switch (flag->type()) {
    case JVMFlag::TYPE_bool:     return strcmp(text, BOOL_TO_STR(flag->get_bool())) == 0;
    case JVMFlag::TYPE_int:      return integer_equals(text, flag->get_int());
    case JVMFlag::TYPE_uint:     return integer_equals(text, flag->get_uint());
    case JVMFlag::TYPE_intx:     return integer_equals(text, flag->get_intx());
    case JVMFlag::TYPE_uintx:    return integer_equals(text, flag->get_uintx());
    case JVMFlag::TYPE_uint64_t: return integer_equals(text, flag->get_uint64_t());
    case JVMFlag::TYPE_size_t:   return integer_equals(text, flag->get_size_t());
    case JVMFlag::TYPE_double:   return *text != '\0' && strtod(text, nullptr) == flag->get_double();
    default:                     return strcmp(text, flag->get_ccstr() == nullptr ? "" : flag->get_ccstr()) == 0;
  }
}

static bool is_among(const JVMFlag* flag, const char* names) {
  return strstr(names, FormatBuffer<>(" %s ", flag->name())) != nullptr;
}

// Beside the manageable ones. The VM reads these when it needs them.
static bool is_settable(const JVMFlag* flag) {
  return after(flag->name(), "CRaC") != nullptr ||
         is_among(flag, " CheckCPUFeatures ShowCPUFeatures IgnoreUnrecognizedVMOptions LogFile LogVMOutput ") ||
         is_among(flag, " ExitOnOutOfMemoryError CrashOnOutOfMemoryError OnOutOfMemoryError OnError ") ||
         is_among(flag, " ErrorFile ErrorFileToStderr ErrorFileToStdout ");
}

bool CracRestoreOptions::refuse(const char* option) {
  _error.print("%s is not restore-settable: give it to the JVM that takes the checkpoint", option);
  return false;
}

// The JVM has the working directory of its image, and the command has its own.
void CracRestoreOptions::print_base_of(const char* path, outputStream* base) const {
  if (*path != '/' && *path != '\0' && !os::same_files(".", _command.get(CRAC_KEY_CWD))) {
    base->print_raw(_command.get(CRAC_KEY_CWD));
    base->put('/');
  }
}

bool CracRestoreOptions::set_flag(JVMFlag* flag, const char* value) {
  if (flag->is_bool()) {
    bool on = strcmp(value, "true") == 0;
    JVMFlagAccess::set_bool(flag, &on, JVMFlagOrigin::COMMAND_LINE);
  } else if (flag->is_ccstr()) {
    stringStream text;
    // A line of copies may repeat an option for ever.
    for (const char* line = flag->ccstr_accumulates() ? flag->get_ccstr() : nullptr; line != nullptr && *line != '\0'; ) {
      const size_t length = strcspn(line, "\n");
      if (length != strlen(value) || strncmp(line, value, length) != 0) {
        text.write(line, length);
        text.put('\n');
      }
      line += length + (line[length] != '\0');
    }
    if (strcmp(flag->name(), "CRaCCheckpointTo") == 0) {
      stringStream directory;
      print_base_of(value, &directory);
      CracImagePath::quote(directory.base(), &text);
      CracImagePath::make_own();
    }
    text.print_raw(value);
    ccstr string = text.base();
    JVMFlagAccess::set_ccstr(flag, &string, JVMFlagOrigin::COMMAND_LINE);
  }
  return true;
}

bool CracRestoreOptions::apply_percentage(JVMFlag* flag, const char* value) {
  char* end;
  double percentage = strtod(value, &end);
  const bool is_maximum = is_among(flag, " MaxRAMPercentage ");
  if (end == value || *end != '\0' || !(percentage >= 0 && percentage <= 100) || (is_maximum && percentage == 0)) {
    _error.print("-XX:%s=%s: the percentage is above 0, and at most 100", flag->name(), value);
    return false;
  }
  if (is_maximum) {
    HeapLimit::ask_for_percentage(percentage);
  } else if (is_among(flag, " InitialRAMPercentage ")) {
    HeapLimit::ask_for_initial_percentage(percentage);
  } else {
    JVMFlagAccess::set_double(flag, &percentage, JVMFlagOrigin::COMMAND_LINE);
  }
  return true;
}

bool CracRestoreOptions::apply_processor_count(const char* value) {
  int count;
  if (!parse_integer(value, &count)) {
    _error.print("Improperly specified VM option 'ActiveProcessorCount=%s'", value);
    return false;
  }
  FLAG_SET_CMDLINE(ActiveProcessorCount, count);
  return true;
}

bool CracRestoreOptions::apply_direct_memory(const char* value) {
  uint64_t bytes;
  if (!parse_integer(value, &bytes) || FLAG_SET_CMDLINE(MaxDirectMemorySize, bytes) != JVMFlag::SUCCESS) {
    _error.print("Improperly specified VM option 'MaxDirectMemorySize=%s'", value);
    return false;
  }
  _for_java->add(CRAC_KEY_DIRECT_MEMORY, UINT64_FORMAT, bytes);
  return true;
}

// Takes what follows "-XX:".
bool CracRestoreOptions::apply_flag(const char* option) {
  const bool is_switch = *option == '+' || *option == '-';
  const char* name = is_switch ? option + 1 : option;
  const size_t length = strcspn(name, "=");
  const char* value = is_switch ? BOOL_TO_STR(*option == '+') : name + length + (name[length] == '=');
  JVMFlag* const flag = const_cast<JVMFlag*>(JVMFlag::find_declared_flag(name, length));
  if (flag == nullptr || flag->is_bool() != is_switch) {
    if (!IgnoreUnrecognizedVMOptions) {
      _error.print("Unrecognized VM option '%s'", option);
    }
    return IgnoreUnrecognizedVMOptions;
  } else if (is_settable(flag)) {
    return set_flag(flag, value);
  } else if (is_among(flag, " MaxRAMPercentage MinRAMPercentage InitialRAMPercentage ")) {
    return apply_percentage(flag, value);
  } else if (is_among(flag, " ActiveProcessorCount ")) {
    return apply_processor_count(value);
  } else if (is_among(flag, " MaxDirectMemorySize ")) {
    return apply_direct_memory(value);
  } else if (flag->is_unlocker() || has_value(flag, value)) {
    return true;
  } else if (!flag->is_manageable()) {
    return refuse(FormatBuffer<>("Flag %s", flag->name()));
  }
  FormatBuffer<80> cause("%s", "");
  if (WriteableFlags::set_flag(flag->name(), value, JVMFlagOrigin::COMMAND_LINE, cause) != JVMFlag::SUCCESS) {
    _error.print("-XX:%s: %s", option, cause.buffer());
    return false;
  }
  return true;
}

bool CracRestoreOptions::apply_property(const char* option) {
  for (const char* prefix : { CRAC_LAUNCHER_OPTIONS }) {
    if (after(option, prefix) != nullptr) {
      return true;
    }
  }
  _for_java->add(CRAC_KEY_PROPERTY, "%s", option + strlen("-D"));
  return true;
}

bool CracRestoreOptions::apply_heap_size(const char* option, const char* size) {
  size_t bytes;
  if (!parse_integer(size, &bytes) || bytes == 0) {
    _error.print("Invalid maximum heap size: %s", option);
    return false;
  } else if (bytes > HeapLimit::reserved()) {
    _error.print("%s is not restore-settable, since the image has reserved only %zu MiB: give it to the JVM that takes "
                 "the checkpoint", option, HeapLimit::reserved() / M);
    return false;
  }
  HeapLimit::ask_for_size(bytes);
  return true;
}

bool CracRestoreOptions::apply_initial_heap_size(const char* option, const char* size) {
  size_t bytes;
  if (!parse_integer(size, &bytes)) {
    _error.print("Invalid initial heap size: %s", option);
    return false;
  }
  HeapLimit::ask_for_initial_size(bytes);
  return true;
}

bool CracRestoreOptions::apply_agent(const char* option, const char* agent) {
  // By the restores that led to this JVM.
  static auto* const loaded = new GrowableArrayCHeap<const char*, mtInternal>();
  if (loaded->find_if([&](const char* other) { return strcmp(other, option) == 0; }) >= 0) {
    return true;
  }
  for (const char* known = _command.next(CRAC_KEY_ATTACHABLE); known != nullptr; known = _command.next(CRAC_KEY_ATTACHABLE, known)) {
    if (strcmp(known, option) == 0) {
      stringStream base;
      print_base_of(agent, &base);
      _for_java->add(CRAC_KEY_AGENT, "%s%s", base.base(), agent);
      loaded->append(os::strdup_check_oom(option));
      return true;
    }
  }
  _error.print("%s is not restore-settable, unless its jar can be read and names an Agent-Class: "
               "give it to the JVM that takes the checkpoint", option);
  return false;
}

// Whether the engine has refused the options and arguments that differ, apart from those of CRaCMayChange.
// A held JVM has no engine.
bool CracRestoreOptions::is_compared() const {
  return _command.next(CRAC_KEY_NEW_PROCESS) != nullptr;
}

bool CracRestoreOptions::apply_other(const char* option) {
  // Without one of these, the copy would run other code than the command asks for.
  for (const char* prefix : { CRAC_CODE_OPTIONS }) {
    if (after(option, prefix) != nullptr) {
      return refuse(option);
    }
  }
  if (is_compared()) {
    return true;
  }
  // A normal start can honour it.
  if (_command.next(CRAC_KEY_FALLBACK_PROGRAM) != nullptr) {
    return refuse(option);
  }
  jio_fprintf(defaultStream::error_stream(), "Warning: %s has no effect at a restore: give it to the JVM that takes "
              "the checkpoint\n", option);
  return true;
}

// Each copy has its own, and the image may be that of a copy.
static bool may_differ_by_now(const char* option) {
  return after(option, "-XX:CRaCCheckpointTo=") != nullptr || after(option, "-XX:CRaCListen=") != nullptr ||
         after(option, "-XX:CRaCWorkingDirectory=") != nullptr;
}

bool CracRestoreOptions::apply_option(const char* option) {
  const char* tail;
  if (after(option, "-D") != nullptr) {
    return apply_property(option);
  } else if ((tail = after(option, "-Xmx")) != nullptr || (tail = after(option, "-XX:MaxHeapSize=")) != nullptr) {
    return apply_heap_size(option, tail);
  } else if (!may_differ_by_now(option) && was_given_at_start(option)) {
    return true;
  } else if ((tail = after(option, "-XX:StartFlightRecording")) != nullptr) {
    _for_java->add(CRAC_KEY_RECORDING, "%s", *tail == '\0' ? tail : tail + 1);
    return true;
  } else if ((tail = after(option, "-XX:")) != nullptr) {
    return apply_flag(tail);
  } else if (strcmp(option, "-Xlog") == 0) {
    return LogConfiguration::parse_command_line_arguments();
  } else if (strcmp(option, "-Xlog:disable") == 0) {
    LogConfiguration::disable_logging();
    return true;
  } else if ((tail = after(option, "-Xlog:")) != nullptr && after(tail, "async") == nullptr) {
    if (!LogConfiguration::parse_command_line_arguments(tail)) {
      _error.print("Invalid -Xlog option '%s'", option);
      return false;
    }
    return true;
  } else if ((tail = after(option, "-Xms")) != nullptr) {
    return apply_initial_heap_size(option, tail);
  } else if ((tail = after(option, "-javaagent:")) != nullptr) {
    return apply_agent(option, tail);
  }
  return apply_other(option);
}

bool CracRestoreOptions::apply_main() {
  const char* main = _command.get(CRAC_KEY_MAIN);
  if (strcmp(main, CRAC_TOOL_MAIN) == 0 || *main == '\0') {
    return true;
  }
  const char* original = Arguments::java_command() == nullptr ? "" : Arguments::java_command();
  const char* original_args = after(original, main);
  if (original_args != nullptr && (*original_args == '\0' || *original_args == ' ')) {
    stringStream args;
    for (const char* arg = _command.next(CRAC_KEY_ARG); arg != nullptr; arg = _command.next(CRAC_KEY_ARG, arg)) {
      args.put(' ');
      args.print_raw(arg);
    }
    if (!is_compared() && args.size() > 0 && strcmp(args.base(), original_args) != 0) {
      _error.print("%s is already running, with other arguments", main);
      return false;
    }
    return true;
  }

  if (_command.is(CRAC_KEY_LAUNCH_MODE, "class")) {
    // With a fall-back, the class is what starts when there is no image.
    if (_command.next(CRAC_KEY_FALLBACK_PROGRAM) == nullptr) {
      _for_java->add(CRAC_KEY_RUN_CLASS, "%s", main);
    }
    return true;
  }
  stringStream jar;
  print_base_of(main, &jar);
  jar.print_raw(main);
  if (os::same_files(jar.base(), Arguments::get_appclasspath())) {
    return true;
  }
  _error.print("the image runs '%s', and cannot also run %s; only a class on its class path can be added",
               original, main);
  return false;
}

bool CracRestoreOptions::apply_directory() {
  // JDK.restore has none.
  const char* const directory = _command.next(CRAC_KEY_CWD);
  if (directory != nullptr && strcmp(CRaCWorkingDirectory, "command") == 0) {
    _for_java->add(CRAC_KEY_NEW_DIRECTORY, "%s", directory);
    return CracHost::adopt_directory(_command, &_error);
  }
  if (_for_java->next(CRAC_KEY_RUN_CLASS) != nullptr && FLAG_IS_DEFAULT(CRaCWorkingDirectory) && !os::same_files(".", directory)) {
    char own[JVM_MAXPATHLEN] = "";
    os::get_current_directory(own, sizeof(own));
    jio_fprintf(defaultStream::error_stream(), "Warning: %s runs in the image's working directory %s, not in %s. "
                "-XX:CRaCWorkingDirectory=command changes that\n", _command.get(CRAC_KEY_MAIN), own, directory);
  }
  return true;
}

bool CracRestoreOptions::apply() {
  assert_vm_thread_at_safepoint();
  // As at a start, this one also counts for the options before it.
  for (const char* option = _command.next(CRAC_KEY_OPTION); option != nullptr; option = _command.next(CRAC_KEY_OPTION, option)) {
    if (strcmp(option, "-XX:+IgnoreUnrecognizedVMOptions") == 0 || strcmp(option, "-XX:-IgnoreUnrecognizedVMOptions") == 0) {
      apply_flag(option + strlen("-XX:"));
    }
  }

  // A held JVM resumes whatever is wrong, so the other options still count.
  bool applied = true;
  for (const char* option = _command.next(CRAC_KEY_OPTION); option != nullptr; option = _command.next(CRAC_KEY_OPTION, option)) {
    if (!apply_option(option)) {
      _error.print(". ");
      applied = false;
    }
  }
  // The directory for the next image is not checked: a copy may well run where it is read-only.
  return CracArguments::check(&_error) && apply_main() && apply_directory() && HeapLimit::apply(&_error) && applied;
}
