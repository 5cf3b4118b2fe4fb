// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracAsserts.hpp"
#include "crac/cracHost.hpp"
#include "crac/cracMessage.hpp"
#include "runtime/os.hpp"
#include "utilities/align.hpp"

#include <initializer_list>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

void CracHost::remove_variable(const char* name) {
  ::unsetenv(name);
}

void CracHost::describe_environment(CracMessage* request) {
  for (char** variable = environ; variable != nullptr && *variable != nullptr; variable++) {
    request->add(CRAC_KEY_VARIABLE_AT, "%zx", (size_t)p2i(*variable));
  }
}

// The command line, the variables, and the array that points to those. The kernel shows only anonymous memory in /proc.
struct EnvironmentBlock {
  char* start;
  char* variables;
  char* end;
  size_t size;

  // The engine has erased each value but those that native code points to.
  bool is_in_use() const {
    for (const char* text = variables; text < end; text += strlen(text) + 1) {
      const char* const equals = strchr(text, '=');
      if (equals != nullptr && equals[1] != '\0') {
        return true;
      }
    }
    return false;
  }
};

static EnvironmentBlock current_block;

// Those sockets have other numbers here.
static bool is_about_sockets(const char* variable) {
  for (const char* name : { "LISTEN_FDS=", "LISTEN_PID=", "LISTEN_FDNAMES=" }) {
    if (strncmp(variable, name, strlen(name)) == 0) {
      return true;
    }
  }
  return false;
}

// Sets all of the layout at once, which needs no privilege. Where the kernel lacks the call, ps shows nothing.
static void show_in_proc(const EnvironmentBlock& block) {
  char line[1024] = "";
  FILE* const stat = os::fopen("/proc/self/stat", "r");
  if (stat == nullptr) {
    return;
  }
  line[fread(line, 1, sizeof(line) - 1, stat)] = '\0';
  fclose(stat);

  // By their numbers in proc(5). The name, which may hold anything, is the second.
  uint64_t fields[48] = {};
  const char* field = strrchr(line, ')');
  for (size_t i = 3; i < ARRAY_SIZE(fields) && field != nullptr && (field = strchr(field + 1, ' ')) != nullptr; i++) {
    fields[i] = strtoull(field, nullptr, 10);
  }
  struct prctl_mm_map layout = {};
  layout.start_code = fields[26];
  layout.end_code = fields[27];
  layout.start_stack = fields[28];
  layout.start_data = fields[45];
  layout.end_data = fields[46];
  layout.start_brk = fields[47];
  layout.brk = ::syscall(SYS_brk, 0);
  layout.arg_start = p2i(block.start);
  layout.arg_end = layout.env_start = p2i(block.variables);
  layout.env_end = p2i(block.end);
  layout.exe_fd = UINT32_MAX;
  ::prctl(PR_SET_MM, PR_SET_MM_MAP, &layout, sizeof(layout), 0);
}

// No block is ever unmapped. So they share mappings, or each copy of a copy would have one more.
static char* allocate_block(size_t size) {
  static char* next = nullptr;
  static size_t left = 0;
  size = align_up(size, os::vm_page_size());
  if (size > left) {
    left = MAX2(size, 1 * M);
    next = (char*)::mmap(nullptr, left, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (next == MAP_FAILED) {
      vm_exit_out_of_memory(left, OOM_MMAP_ERROR, "the environment");
    }
  }
  char* const block = next;
  next += size;
  left -= size;
  return block;
}

static void replace_environment(const CracMessage& message) {
  size_t text_size = 0, count = 0;
  for (CracKey key : { CRAC_KEY_TYPED_ARG, CRAC_KEY_ENV }) {
    for (const char* text = message.next(key); text != nullptr; text = message.next(key, text)) {
      text_size += strlen(text) + 1;
      count++;
    }
  }
  EnvironmentBlock block;
  block.size = align_up(text_size, sizeof(char*)) + (count + 1) * sizeof(char*);
  block.start = allocate_block(block.size);
  block.end = block.start;
  for (const char* word = message.next(CRAC_KEY_TYPED_ARG); word != nullptr; word = message.next(CRAC_KEY_TYPED_ARG, word)) {
    block.end = stpcpy(block.end, word) + 1;
  }
  block.variables = block.end;
  char** const array = (char**)(block.start + align_up(text_size, sizeof(char*)));
  char** next = array;
  for (const char* variable = message.next(CRAC_KEY_ENV); variable != nullptr; variable = message.next(CRAC_KEY_ENV, variable)) {
    if (!is_about_sockets(variable)) {
      *next++ = block.end;
      block.end = stpcpy(block.end, variable) + 1;
    }
  }
  environ = array;
  show_in_proc(block);
  if (current_block.start != nullptr && !current_block.is_in_use()) {
    // Native code may point to a value that was empty.
    ::madvise(current_block.start, current_block.size, MADV_DONTNEED);
  }
  current_block = block;
}

static void merge_environment(const CracMessage& message) {
  for (const char* variable = message.next(CRAC_KEY_ENV); variable != nullptr; variable = message.next(CRAC_KEY_ENV, variable)) {
    const char* const equals = strchr(variable, '=');
    if (equals != nullptr && !is_about_sockets(variable)) {
      stringStream name;
      name.write(variable, equals - variable);
      ::setenv(name.base(), equals + 1, true /* overwrite */);
    }
  }
}

// TZ as it was before the engine erased it.
static char* old_zone = nullptr;

static const char* zone() {
  return ::getenv("TZ") == nullptr ? "\n" : ::getenv("TZ");
}

void CracHost::note_time_zone() {
  os::free(old_zone);
  old_zone = os::strdup_check_oom(zone());
}

void CracHost::adopt_environment(const CracMessage& message, bool new_process, CracMessage* for_java) {
  assert_vm_thread_at_safepoint();
  if (new_process) {
    replace_environment(message);
  } else {
    merge_environment(message);
  }
  if (strcmp(old_zone, zone()) != 0 || message.is_true(CRAC_KEY_NEW_ZONE)) {
    ::tzset();
    for_java->add(CRAC_KEY_NEW_ZONE, "true");
  }
}
