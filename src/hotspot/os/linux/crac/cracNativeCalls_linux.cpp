// SPDX-License-Identifier: GPL-2.0-only

#include "classfile/classLoaderData.inline.hpp"
#include "crac/cracAsserts.hpp"
#include "crac/cracEndingSignals.hpp"
#include "crac/cracMessage.hpp"
#include "crac/cracNativeCalls.hpp"
#include "memory/resourceArea.hpp"
#include "oops/instanceKlass.inline.hpp"
#include "oops/method.inline.hpp"
#include "runtime/handshake.hpp"
#include "runtime/javaThread.inline.hpp"
#include "runtime/os.hpp"
#include "runtime/osThread.hpp"
#include "runtime/threads.hpp"
#include "runtime/threadSMR.hpp"
#include "runtime/vframe.inline.hpp"
#include "utilities/growableArray.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

static bool is_of_jdk(const Method* method) {
  const ClassLoaderData* loader = method->method_holder()->class_loader_data();
  return loader->is_boot_class_loader_data() || loader->is_platform_class_loader_data();
}

static bool loads_library(const Method* method) {
  const Symbol* holder = method->method_holder()->name();
  return method->is_native() && is_of_jdk(method) && (holder->equals("jdk/internal/loader/NativeLibraries") ||
                                                      holder->equals("jdk/internal/loader/RawNativeLibraries"));
}

// A thread's innermost call of foreign native code. The thread must stand still, or be in native code.
class ForeignCall : public StackObj {
  JavaThread* const _thread;
  const Method* _method = nullptr;
  const Method* _caller = nullptr;  // if the method is the JDK's
  bool _is_in_native_code = false;

public:
  explicit ForeignCall(JavaThread* thread) : _thread(thread) {
    if (!thread->has_last_Java_frame()) {
      return;
    }
    bool is_top = true;
    for (vframeStream frames(thread); !frames.at_end() && _caller == nullptr; frames.next(), is_top = false) {
      const Method* method = frames.method();
      const bool in_native_code = is_top && thread->thread_state() == _thread_in_native;
      // A downcall of java.lang.foreign has no native method.
      if (_method == nullptr && (method->is_native() ? !is_of_jdk(method) || loads_library(method) : in_native_code)) {
        _method = method;
        _is_in_native_code = in_native_code;
      }
      _caller = _method != nullptr && !is_of_jdk(method) ? method : nullptr;
    }
  }

  bool exists() const          { return _method != nullptr; }
  bool is_library_load() const { return _is_in_native_code && loads_library(_method); }
  bool is_in_native_code() const { return _is_in_native_code; }

  void print_on(outputStream* out) const {
    out->print("thread \"%s\", in ", _thread->name());
    if (_method == _caller && _method->is_native()) {
      out->print("the native method");
    } else {
      out->print(loads_library(_method) ? "System.load, called by" : "a foreign function, called by");
    }
    const Method* method = _caller != nullptr ? _caller : _method;
    out->print(" %s.%s,", method->method_holder()->external_name(), method->name()->as_C_string());
  }
};

// Reads "id (name) state ...". A thread that has gone has the state 0.
static char kernel_state(pid_t tid, outputStream* name = nullptr) {
  char path[64], text[128] = "";
  os::snprintf_checked(path, sizeof(path), "/proc/self/task/%d/stat", tid);
  const int fd = ::open(path, O_RDONLY | O_CLOEXEC);
  const bool read = fd >= 0 && ::read(fd, text, sizeof(text) - 1) > 0;
  ::close(fd);
  const char *start = strchr(text, '('), *end = strrchr(text, ')');
  if (!read || start == nullptr || end == nullptr) {
    return 0;
  }
  if (name != nullptr) {
    name->write(start + 1, end - start - 1);
  }
  return end[2];
}

bool CracNativeCalls::find_library_load(outputStream* description) {
  class Finder : public HandshakeClosure {
  public:
    outputStream* const _description;
    bool _found = false;

    explicit Finder(outputStream* description) : HandshakeClosure("CracFindLibraryLoad"), _description(description) {}

    void do_thread(Thread* thread) override {
      ResourceMark rm;
      const ForeignCall call(JavaThread::cast(thread));
      if (call.is_library_load()) {
        // One has the dynamic linker's lock, and the others may only wait for it.
        _description->print_raw(_found ? " or " : "");
        call.print_on(_description);
        _found = true;
      }
    }
  } finder(description);

  ThreadsListHandle threads;
  for (uint i = 0; i < threads.length(); i++) {
    if (threads.thread_at(i)->thread_state() == _thread_in_native && threads.thread_at(i)->has_last_Java_frame()) {
      Handshake::execute(&finder, &threads, threads.thread_at(i));
    }
  }
  return finder._found;
}

static bool find_busy(outputStream* description) {
  for (JavaThreadIteratorWithHandle threads; JavaThread* thread = threads.next(); ) {
    if (thread->thread_state() != _thread_in_native) {
      continue;
    }
    ResourceMark rm;
    const ForeignCall call(thread);
    // D is a wait for the disk, which ends by itself.
    const char state = call.is_in_native_code() ? kernel_state(thread->osthread()->thread_id()) : 0;
    if (call.is_library_load() || state == 'R' || state == 'D') {
      call.print_on(description);
      description->print(" has not returned");
      return true;
    }
  }
  return false;
}

bool CracNativeCalls::await(jlong millis, outputStream* description) {
  assert_vm_thread_at_safepoint();
  const jlong deadline = os::javaTimeNanos() + millis_to_nanos(millis);
  for (stringStream busy; find_busy(&busy); busy.reset()) {
    if (os::javaTimeNanos() >= deadline || CracEndingSignals::caught() != 0) {
      description->print_raw(busy.base());
      return false;
    }
    os::naked_short_sleep(2);
  }
  return true;
}

void CracNativeCalls::describe(CracMessage* message) {
  assert_vm_thread_at_safepoint();
  class Describer : public ThreadClosure {
    CracMessage* const _message;

  public:
    GrowableArrayCHeap<pid_t, mtInternal> _known;

    explicit Describer(CracMessage* message) : _message(message) {}

    void do_thread(Thread* thread) override {
      if (thread->osthread() == nullptr) {
        return;
      }
      const pid_t tid = thread->osthread()->thread_id();
      JavaThread* const java = thread->is_Java_thread() ? JavaThread::cast(thread) : nullptr;
      // Native code has attached such a thread, and it may be doing anything.
      if (java != nullptr && !java->has_last_Java_frame() && !java->is_Compiler_thread() &&
          java->thread_state() == _thread_in_native) {
        return;
      }
      _known.append(tid);
      if (java != nullptr) {
        ResourceMark rm;
        const ForeignCall call(java);
        if (call.exists()) {
          stringStream text;
          call.print_on(&text);
          _message->add(CRAC_KEY_NATIVE, CRAC_NUMBERED_FORMAT "%s", tid, text.base());
        }
      }
    }
  } describer(message);
  Threads::threads_do(&describer);

  DIR* const tasks = os::opendir("/proc/self/task");
  while (const dirent* entry = tasks != nullptr ? os::readdir(tasks) : nullptr) {
    // The launcher's first thread only waits for the end.
    const pid_t tid = atoi(entry->d_name);
    stringStream name;
    if (tid > 0 && tid != os::current_process_id() && !describer._known.contains(tid) && kernel_state(tid, &name) != 0) {
      message->add(CRAC_KEY_NATIVE, CRAC_NUMBERED_FORMAT "the native thread \"%s\"", tid, name.base());
    }
  }
  if (tasks != nullptr) {
    os::closedir(tasks);
  }
}
