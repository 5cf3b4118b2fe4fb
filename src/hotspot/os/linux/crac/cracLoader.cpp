// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracAsserts.hpp"
#include "crac/cracLoader.hpp"
#include "crac/cracMessage.hpp"
#include "crac_madvise.h"
#include "os_posix.hpp"
#include "runtime/atomic.hpp"
#include "runtime/os.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

// These threads are not the VM's: they start at a safepoint, and touch nothing but their stacks and malloc.

static const size_t help_limit = 8 * M;

static int advice = -1;
static volatile size_t advice_offset = 0;
static int server_status = -1;
static int faults = -1;
static pid_t helpers[2];  // the restore's, and one that jcrac has left
static size_t helper_count = 0;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static volatile bool pages_missing = false;
static volatile int running_threads = 0;
static bool started = false;  // start() has returned
static bool loading = false;

static int take_descriptor(const CracMessage& message, CracKey key) {
  const int fd = message.next(key) == nullptr ? -1 : checked_cast<int>(message.number(key));
  ::fcntl(fd, F_SETFD, FD_CLOEXEC);
  return fd;
}

static void close_descriptor(int* fd) {
  if (*fd >= 0) {
    ::close(*fd);
    *fd = -1;
  }
}

template <typename Change>
static void announce(Change change) {
  pthread_mutex_lock(&lock);
  change();
  pthread_cond_broadcast(&changed);
  pthread_mutex_unlock(&lock);
}

template <typename Condition>
static void wait_until(Condition condition) {
  pthread_mutex_lock(&lock);
  while (!condition()) {
    pthread_cond_wait(&changed, &lock);
  }
  pthread_mutex_unlock(&lock);
}

// Follows the next few entries, which no other thread gets. Returns the bytes that they cover.
// A call that fails costs a fault later: the range has gone, or the page is not there yet, or the kernel is old.
static size_t follow_some_advice(int* last_advice, bool is_late = false) {
  CracAdvice list[32];
  const ssize_t size = ::pread(advice, list, sizeof(list), Atomic::fetch_then_add(&advice_offset, sizeof(list)));
  size_t bytes = 0;
  for (ssize_t i = 0; i < size / (ssize_t)sizeof(list[0]); i++) {
    *last_advice = (int)list[i].advice;
    if ((*last_advice == MADV_NORMAL) == is_late) {
      ::madvise((void*)list[i].start, list[i].length, *last_advice);
    }
    bytes += list[i].length;
  }
  return bytes;
}

static void follow_advice() {
  for (int last; follow_some_advice(&last) > 0; ) {}
}

// MADV_NORMAL lets faults read ahead again, once the helper has read what lies near the working set.
static void follow_late_advice() {
  advice_offset = 0;
  for (int last; follow_some_advice(&last, true) > 0; ) {}
}

// Once Java code has read a page, copying it for a write interrupts the other cores. So it waits for those copies.
static void help_with_writes() {
  int last = MADV_POPULATE_WRITE;
  for (size_t done = 0, bytes = 1; bytes > 0 && last == MADV_POPULATE_WRITE && done < help_limit; done += bytes) {
    bytes = follow_some_advice(&last);
  }
}

// Other threads may hold any lock while they wait for a page, so this takes none.
[[noreturn]] static void end_process(const char* cause) {
  char text[1024];
  const int length = os::snprintf(text, sizeof(text), "Error: the restored JVM cannot get its memory: %s\n", cause);
  os::write(STDERR_FILENO, text, MIN2((size_t)length, sizeof(text) - 1));
  os::_exit(1);
}

// While this process holds the userfaultfd, a missing page blocks. Without it, it would read as zeros.
static void watch_server() {
  char cause[900] = "";
  ssize_t length;
  RESTARTABLE(::read(server_status, cause, sizeof(cause) - 1), length);
  if (length <= 0 || cause[0] != '\0') {
    const char* const death = faults >= 0 ? "its page server has died" : "the process that checks it has died";
    end_process(length <= 0 ? death : cause);
  }
  announce([] {
    close_descriptor(&faults);
    close_descriptor(&server_status);
    pages_missing = false;
  });
}

// The helper that checks a plain image waits for the first requests to pass, unless it is told not to.
static void hurry_check() {
  announce([] { ::shutdown(server_status, SHUT_WR); });
}

// A copy that has run on damaged memory must not report success.
static void before_exit(int status, void* unused) {
  if (status == 0 && pages_missing && faults < 0 && server_status >= 0) {
    hurry_check();
    wait_until([] { return !pages_missing; });
  }
}

static void* run(void* task) {
  pthread_setname_np(pthread_self(), "CRaC Loader");
  reinterpret_cast<void (*)()>(task)();
  if (Atomic::sub(&running_threads, 1) == 0) {
    wait_until([] { return started; });
    for (size_t i = 0; i < helper_count; i++) {
      ::waitpid(helpers[i], nullptr, 0);
    }
    if (helper_count > 0) {
      follow_late_advice();
    }
    close_descriptor(&advice);
    announce([] { loading = false; });
  }
  return nullptr;
}

static bool start_thread(void (*task)()) {
  // The JVM's signal handlers expect its own threads.
  sigset_t all, old;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &old);
  pthread_t thread;
  const bool created = pthread_create(&thread, nullptr, run, reinterpret_cast<void*>(task)) == 0;
  pthread_sigmask(SIG_SETMASK, &old, nullptr);
  return created && pthread_detach(thread) == 0;
}

// A child would not be served, and what it touched would become zeros for its parent too.
static void before_fork() {
  // A child has a copy of the lock, in any state.
  if (pages_missing) {
    hurry_check();
    wait_until([] { return !pages_missing; });
  }
}

void CracLoader::prepare() {
  static const int status = pthread_atfork(before_fork, nullptr, nullptr) | on_exit(before_exit, nullptr);
  guarantee(status == 0, "cannot register the handlers for fork and exit");
  announce([] { pages_missing = true; });
}

void CracLoader::start(const CracMessage& message) {
  assert_vm_thread_at_safepoint();
  advice = take_descriptor(message, CRAC_KEY_ADVICE);
  server_status = take_descriptor(message, CRAC_KEY_SERVER_STATUS);
  faults = take_descriptor(message, CRAC_KEY_FAULTS);
  helper_count = 0;
  for (const char* pid = message.next(CRAC_KEY_HELPER); pid != nullptr && helper_count < ARRAY_SIZE(helpers);
       pid = message.next(CRAC_KEY_HELPER, pid)) {
    helpers[helper_count++] = atoi(pid);
  }
  advice_offset = 0;

  const bool has_advice = advice >= 0, has_server = server_status >= 0;
  running_threads = has_advice + has_server;
  announce([&] { pages_missing = has_server; loading = has_advice || has_server; started = false; });
  if ((has_server && !start_thread(watch_server)) || (has_advice && !start_thread(follow_advice))) {
    end_process("it cannot start a thread");
  }
  if (has_advice) {
    help_with_writes();
  }
  announce([] { started = true; });
}

bool CracLoader::are_pages_missing() {
  return pages_missing;
}

void CracLoader::await() {
  hurry_check();
  wait_until([] { return !loading; });
}
