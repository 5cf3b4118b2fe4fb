// SPDX-License-Identifier: GPL-2.0-only

#include "classfile/altHashing.hpp"
#include "crac/cracClock.hpp"
#include "crac/cracDescriptors.hpp"
#include "crac/cracHost.hpp"
#include "crac/cracIgnoredSignals.hpp"
#include "crac/cracImagePath.hpp"
#include "crac/cracMemoryFile.hpp"
#include "crac/cracMessage.hpp"
#include "crac/cracSeccomp.hpp"
#include "nmt/memTracker.hpp"
#include "osContainer_linux.hpp"
#include "os_linux.hpp"
#include "runtime/globals.hpp"
#include "runtime/os.hpp"
#include "runtime/osThread.hpp"
#include "runtime/perfMemory.hpp"
#include "runtime/thread.hpp"
#include "runtime/threads.hpp"
#include "runtime/threadSMR.hpp"
#include "services/attachListener.hpp"
#include "signals_posix.hpp"

#include <fcntl.h>
#include <initializer_list>
#include <link.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <unistd.h>

class RefreshThreadId : public ThreadClosure {
public:
  void do_thread(Thread* thread) override {
    // The engine has updated glibc's copy of the id, and a thread's CPU clock is named after that.
    clockid_t clock;
    OSThread* const os_thread = thread->osthread();
    if (os_thread != nullptr && os_thread->pthread_id() != 0 &&
        pthread_getcpuclockid(os_thread->pthread_id(), &clock) == 0) {
      os_thread->set_thread_id(~(clock >> 3));
    }
  }
};

// The counters came back as private memory. jps and jstat need them in a file under the new pid.
static void publish_perf_memory() {
  const size_t size = PerfMemory::capacity();
  char* const file = UsePerfData && !PerfDisableSharedMem ? crac_create_perf_memory(size) : nullptr;
  if (file == nullptr) {
    return;
  }
  memcpy(file, PerfMemory::start(), size);
  MemTracker::NmtVirtualMemoryLocker locker;
  if (::mremap(file, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, PerfMemory::start()) != MAP_FAILED) {
    MemTracker::record_virtual_memory_release(file, size);
  }
}

// Changes with all that decides where the process finds its cgroup's files.
static uint32_t cgroup_signature() {
  uint32_t signature = 0;
  for (const char* path : { "/proc/self/cgroup", "/proc/self/mountinfo" }) {
    const int fd = ::open(path, O_RDONLY | O_CLOEXEC);
    char text[4 * K];
    for (ssize_t size; (size = ::read(fd, text, sizeof(text))) > 0; ) {
      signature = AltHashing::halfsiphash_32(signature, text, checked_cast<int>(size));
    }
    ::close(fd);
  }
  return signature;
}

// The number of processors that the collectors have sized their arrays for stays as it is.
void CracHost::refresh_limits() {
  os::Linux::_physical_memory = (physical_memory_size_type)sysconf(_SC_PHYS_PAGES) * os::vm_page_size();
  // The description of the old cgroup cannot be freed, so it is kept while it holds.
  static uint32_t described = 0;
  const uint32_t signature = cgroup_signature();
  if (signature != described) {
    described = signature;
    OSContainer::_is_initialized = false;
    OSContainer::init();
  }
}

static bool new_process = false;

bool CracHost::is_new_process() {
  return new_process;
}

extern "C" __attribute__((visibility("hidden"))) const ElfW(Ehdr) __ehdr_start;

AddressRange CracHost::own_data() {
  const uintptr_t base = (uintptr_t)&__ehdr_start;
  const ElfW(Phdr)* const segments = (const ElfW(Phdr)*)(base + __ehdr_start.e_phoff);
  AddressRange data = { UINTPTR_MAX, 0 };
  for (const ElfW(Phdr)* segment = segments; segment < segments + __ehdr_start.e_phnum; segment++) {
    if (segment->p_type == PT_LOAD && (segment->p_flags & PF_W) != 0) {
      data = { MIN2(data.start, base + segment->p_vaddr), base + segment->p_vaddr + segment->p_memsz };
    }
  }
  return data;
}

void CracHost::interrupt_system_calls() {
  for (JavaThreadIteratorWithHandle threads; JavaThread* thread = threads.next(); ) {
    // The handler of this signal does nothing unless a suspension was asked for.
    if (thread->thread_state() == _thread_in_native) {
      pthread_kill(thread->osthread()->pthread_id(), PosixSignals::SR_signum);
    }
  }
}

void CracHost::adopt_process(const CracMessage& message) {
  new_process = true;
  if (message.is("supervised", "true")) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  }
  CracIgnoredSignals::adopt(strtoull(message.get("ignored-signals"), nullptr, 16));
  CracImagePath::set_origin(message.get("origin"));
  CracMemoryFile::adopt(message);
  for (const char* fd = message.next("close"); fd != nullptr; fd = message.next("close", fd)) {
    ::close(atoi(fd));
  }
  RefreshThreadId refresh;
  Threads::threads_do(&refresh);
  refresh_limits();
  CracDescriptors::refresh_inherited();
  CracSeccomp::note_inherited();
  publish_perf_memory();
  // Removes a socket file that an earlier process with this pid has left.
  AttachListener::vm_start();
}

void CracHost::merge_environment(const CracMessage& message, CracMessage* for_java) {
  for (const char* variable = message.next("env"); variable != nullptr; variable = message.next("env", variable)) {
    const char* const equals = strchr(variable, '=');
    if (equals != nullptr) {
      stringStream name;
      name.write(variable, equals - variable);
      const char* const old = ::getenv(name.base());
      const bool moves_zone = strcmp(name.base(), "TZ") == 0 && (old == nullptr || strcmp(old, equals + 1) != 0);
      ::setenv(name.base(), equals + 1, true /* overwrite */);
      if (moves_zone) {
        ::tzset();
        for_java->add("new-zone=true");
      }
    }
  }
}

void CracHost::random_bytes(void* bytes, size_t size) {
  guarantee(::getentropy(bytes, size) == 0, "no entropy: %s", os::strerror(errno));
}

// The CPU's generator is not part of a snapshot. Without one, the timing of an
// interrupted loop is all that differs between clones.
static uint64_t machine_noise() {
  uint64_t noise = CracClock::wall_time();
#ifdef AMD64
  uint32_t eax = 1, ebx, ecx = 0, edx;
  static const bool has_rdrand = ({ asm("cpuid" : "+a"(eax), "=b"(ebx), "+c"(ecx), "=d"(edx)); (ecx >> 30) & 1; });
  uint64_t value = 0;
  if (has_rdrand) {
    asm volatile("rdrand %0" : "=r"(value) : : "cc");
  }
  noise ^= value ^ (__builtin_ia32_rdtsc() << 24);
#endif
  return noise;
}

void CracHost::mix_entropy(void* bytes, size_t size, const char* from_caller) {
  uint32_t* const words = (uint32_t*)bytes;
  for (size_t i = 0; i < size / sizeof(uint32_t); i++) {
    words[i] ^= AltHashing::halfsiphash_32(machine_noise() + i, from_caller, checked_cast<int>(strlen(from_caller)));
  }
}

void CracHost::exit_checkpointed() {
  // Removes the counters' file and the attach socket.
  os::shutdown();
  // What a shell reports for SIGKILL, which the first process of a container cannot send itself.
  os::_exit(128 + SIGKILL);
}
