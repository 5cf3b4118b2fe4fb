// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracArguments.hpp"
#include "crac/cracAsserts.hpp"
#include "crac/cracLogFiles.hpp"
#include "jvm_io.h"
#include "logging/logAsyncWriter.hpp"
#include "logging/logConfiguration.hpp"
#include "logging/logFileOutput.hpp"
#include "runtime/os.hpp"
#include "utilities/defaultStream.hpp"

#include <fcntl.h>
#include <initializer_list>
#include <unistd.h>

static FILE* vm_log = nullptr;

FILE* CracLogFiles::note_vm_log(FILE* file) {
  return vm_log = file;
}

void CracLogFiles::make_private(FILE* file, char* name, size_t name_size) {
  if (CracArguments::is_configured() && ::unlink(name) == 0) {
    os::snprintf_checked(name, name_size, "/proc/self/fd/%d", ::fileno(file));
  }
}

template <typename Function>
void CracLogFiles::for_each_file(Function function) {
  for (size_t i = 0; i < LogConfiguration::_n_outputs; i++) {
    LogOutput* const output = LogConfiguration::_outputs[i];
    if (strstr(output->name(), LogFileOutput::Prefix) == output->name() &&
        static_cast<LogFileOutput*>(output)->_stream != nullptr) {
      function(static_cast<LogFileOutput*>(output));
    }
  }
}

bool CracLogFiles::has_pid_in_name(const LogFileOutput* output) {
  return strstr(output->name(), LogFileOutput::PidFilenamePlaceholder) != nullptr;
}

void CracLogFiles::add_claims(CracDescriptors::Claims* claims) {
  auto claim = [&](FILE* file, CracFate fate) {
    struct stat status;
    if (file != nullptr && ::fstat(::fileno(file), &status) == 0) {
      claims->append({ ::fileno(file), status.st_ino, fate });
    }
  };
  claim(vm_log, CRAC_FATE_DETACH);
  for_each_file([&](LogFileOutput* output) {
    claim(output->_stream, has_pid_in_name(output) ? CRAC_FATE_DETACH : CRAC_FATE_APPEND);
  });
}

void CracLogFiles::flush() {
  AsyncLogWriter::flush();
  for (FILE* file : { stdout, vm_log }) {
    if (file != nullptr && ::ftrylockfile(file) == 0) {
      ::fflush(file);
      ::funlockfile(file);
    }
  }
}

// Other threads may be writing, so the stream stays and its descriptor changes. Returns the file's size.
static size_t redirect(FILE* stream, const char* path) {
  const int fd = ::open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (fd < 0) {
    jio_fprintf(defaultStream::error_stream(), "Warning: cannot log to %s: %s\n", path, os::strerror(errno));
    return 0;
  }
  const off_t size = ::lseek(fd, 0, SEEK_END);
  ::dup3(fd, ::fileno(stream), O_CLOEXEC);
  ::close(fd);
  return (size_t)MAX2<off_t>(size, 0);
}

// A thread that rotates the file may still use the old names, so they are not freed.
void CracLogFiles::renew(LogFileOutput* output) {
  char* const name = output->make_file_name(output->name() + strlen(LogFileOutput::Prefix), LogFileOutput::_pid_str,
                                            LogFileOutput::_vm_start_time_str);
  if (output->_archive_name != nullptr) {
    const size_t length = strlen(name) + strlen(".") + output->_file_count_max_digits + 1;
    output->_archive_name = NEW_C_HEAP_ARRAY(char, length, mtLogging);
    output->_archive_name[0] = '\0';
    output->_archive_name_len = length;
  }
  output->_file_name = name;
  output->_current_file = 0;
  output->_current_size = redirect(output->_stream, name);
}

void CracLogFiles::renew_outputs() {
  assert_vm_thread_at_safepoint();
  LogFileOutput::set_file_name_parameters(os::javaTimeMillis());
  for_each_file([](LogFileOutput* output) {
    if (has_pid_in_name(output)) {
      renew(output);
    }
  });
}

void CracLogFiles::renew_vm_log() {
  const char* const name = make_log_name(LogFile != nullptr ? LogFile : "hotspot_%p.log", nullptr);
  if (name != nullptr && redirect(vm_log, name) == 0) {
    // The elements that the VM closes at its exit.
    jio_fprintf(vm_log, "<?xml version='1.0' encoding='UTF-8'?>\n<hotspot_log process='%d'>\n<tty>\n", os::current_process_id());
  }
  FREE_C_HEAP_ARRAY(char, name);
}

void CracLogFiles::follow_flags(bool new_process) {
  assert_vm_thread_at_safepoint();
  if (vm_log == nullptr && LogVMOutput) {
    defaultStream::instance->init_log();
  } else if (vm_log != nullptr && new_process) {
    renew_vm_log();
  }
}
