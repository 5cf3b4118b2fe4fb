// SPDX-License-Identifier: GPL-2.0-only

#include "crac/addressRange.hpp"
#include "crac/cracAsserts.hpp"
#include "crac/cracLoader.hpp"
#include "crac/cracMemoryFile.hpp"
#include "crac/cracMessage.hpp"
#include "gc/shared/collectedHeap.hpp"
#include "memory/universe.hpp"
#include "runtime/os.hpp"
#include "runtime/safepoint.hpp"
#include "runtime/task.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/sysmacros.h>
#include <unistd.h>

// Collectors give memory back soon after a collection, and malloc at any time.
static const int tick_millis = 1000;
static const int ticks_after_restore = 10;
static const int ticks_after_collection = 3;
static const int ticks_when_idle = 30;

static volatile int file = -1;
static volatile int eager_ticks = 0;

// The child of a fork may still use what this process gives back.
static volatile bool has_forked = false;

using Extents = GrowableArrayCHeap<AddressRange, mtInternal>;

// Adds the parts of the file behind those pages of a mapping that have not been written, and so have no copy.
static void add_unwritten(int pagemap, AddressRange mapping, size_t offset, Extents* extents) {
  const uint64_t present = UCONST64(1) << 63, swapped = UCONST64(1) << 62, of_file = UCONST64(1) << 61;
  const size_t page = os::vm_page_size();
  uint64_t entries[512];
  for (size_t done = 0; done < mapping.size(); done += ARRAY_SIZE(entries) * page) {
    const size_t count = MIN2((mapping.size() - done) / page, ARRAY_SIZE(entries));
    const bool known = ::pread(pagemap, entries, count * sizeof(uint64_t), (mapping.start + done) / page * sizeof(uint64_t)) ==
                       (ssize_t)(count * sizeof(uint64_t));
    for (size_t i = 0; i < count; i++) {
      const size_t start = offset + done + i * page;
      if (known && (entries[i] & (present | swapped)) != 0 && (entries[i] & of_file) == 0) {
        continue;
      } else if (extents->is_nonempty() && extents->last().end == start) {
        extents->last().end += page;
      } else {
        extents->append({ start, start + page });
      }
    }
  }
}

// Whatever this overlooks is lost, so it fails unless it has read the whole list.
static bool find_needed_offsets(const struct stat& status, Extents* extents) {
  FILE* const maps = os::fopen("/proc/thread-self/maps", "r");
  if (maps == nullptr) {
    return false;
  }
  const int pagemap = ::open("/proc/thread-self/pagemap", O_RDONLY | O_CLOEXEC);
  int lines = 0;
  size_t start, end, offset, inode;
  for (unsigned high, low; fscanf(maps, "%zx-%zx %*s %zx %x:%x %zu%*[^\n]", &start, &end, &offset, &high, &low, &inode) == 6; lines++) {
    if (inode == status.st_ino && makedev(high, low) == status.st_dev) {
      add_unwritten(pagemap, { start, end }, offset, extents);
    }
  }
  const bool complete = lines > 0 && feof(maps) && !ferror(maps);
  fclose(maps);
  ::close(pagemap);
  return complete;
}

static void sweep() {
  struct stat status;
  Extents mapped;
  if (::fstat(file, &status) != 0 || !find_needed_offsets(status, &mapped) || has_forked) {
    return;
  } else if (mapped.is_empty()) {
    // Everything was copied out of it. A mapping may keep the file alive.
    ::fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, status.st_size);
    const int fd = file;
    file = -1;
    ::close(fd);
    return;
  }
  mapped.sort([](AddressRange* a, AddressRange* b) { return a->start < b->start ? -1 : a->start > b->start ? 1 : 0; });
  mapped.append({ (uintptr_t)status.st_size, (uintptr_t)status.st_size });
  uintptr_t covered = 0;
  for (const AddressRange& extent : mapped) {
    if (extent.start > covered) {
      ::fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, covered, extent.start - covered);
    }
    covered = MAX2(covered, extent.end);
  }
}

class MemoryFileSweeper : public PeriodicTask {
  unsigned _collections = 0;
  int _idle_ticks = 0;

public:
  MemoryFileSweeper() : PeriodicTask(tick_millis) {}

  void task() override {
    // A checkpoint must not find the list of mappings open, and a page server would fill the holes again.
    if (file < 0 || SafepointSynchronize::is_synchronizing() || SafepointSynchronize::is_at_safepoint() ||
        CracLoader::are_pages_missing()) {
      return;
    }
    if (_collections != Universe::heap()->total_collections()) {
      _collections = Universe::heap()->total_collections();
      eager_ticks = MAX2((int)eager_ticks, ticks_after_collection);
    }
    if (eager_ticks > 0 || ++_idle_ticks == ticks_when_idle) {
      eager_ticks = MAX2(eager_ticks - 1, 0);
      _idle_ticks = 0;
      sweep();
    }
  }
};

void CracMemoryFile::adopt(const CracMessage& message) {
  assert_vm_thread_at_safepoint();
  static const int status = pthread_atfork([] { has_forked = true; }, nullptr, nullptr);
  // This is the stand-in for the file of the copy that the image was taken of.
  if (file >= 0) {
    ::close(file);
  }
  const bool given = status == 0 && message.next(CRAC_KEY_MEMORY_FILE) != nullptr;
  file = given ? ::fcntl(checked_cast<int>(message.number(CRAC_KEY_MEMORY_FILE)), F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1;
  has_forked = false;
  eager_ticks = ticks_after_restore;
}

void CracMemoryFile::start_sweeping() {
  static MemoryFileSweeper* sweeper = nullptr;
  if (file >= 0 && sweeper == nullptr) {
    sweeper = new MemoryFileSweeper();
    sweeper->enroll();
  }
}

void CracMemoryFile::add_claim(CracDescriptors::Claims* claims) {
  struct stat status;
  const int fd = file;
  if (::fstat(fd, &status) == 0) {
    claims->append({ fd, status.st_ino, CRAC_FATE_DETACH });
  }
}
