// SPDX-License-Identifier: GPL-2.0-only

#include "crac/addressRange.hpp"
#include "crac/cracRanges.hpp"
#include "crac/memoryReleaser.hpp"
#include "gc/shared/taskqueue.inline.hpp"
#include "runtime/os.hpp"
#include "unittest.hpp"

#include <sys/mman.h>
#include <unistd.h>

// The same numbers in every run.
class SeededRandom {
  int _seed;
public:
  explicit SeededRandom(int seed) : _seed(seed) {}
  size_t below(size_t limit) { return (size_t)(_seed = os::next_random(_seed)) % limit; }
};

TEST(CracAddressRange, head_pages_and_tail_partition_it) {
  const size_t page = 16;
  SeededRandom random(1);
  for (int i = 0; i < 100000; i++) {
    const AddressRange range = { random.below(6 * page), random.below(6 * page) };
    const AddressRange parts[] = { range.head(page), range.pages(page), range.tail(page) };
    for (uintptr_t address = 0; address < 7 * page; address++) {
      int count = 0;
      for (const AddressRange& part : parts) {
        count += part.start <= address && address < part.end;
      }
      ASSERT_EQ(range.start <= address && address < range.end ? 1 : 0, count) << range.start << "-" << range.end;
    }
    ASSERT_TRUE(is_aligned(parts[1].start | parts[1].end, page));
    ASSERT_LT(MAX2(parts[0].size(), parts[2].size()), page);
  }
}

TEST_VM(CracRanges, keeps_exactly_the_entries_that_overlap_no_other) {
  const size_t page = os::vm_page_size();
  SeededRandom random(2);
  for (int round = 0; round < 2000; round++) {
    AddressRange given[8];
    CracRanges ranges;
    for (AddressRange& range : given) {
      range.start = random.below(60) * page;
      range.end = range.start + (1 + random.below(6)) * page;
      ranges.add(range, "kind", "policy");
    }
    const GrowableArrayView<CracRanges::Entry>& kept = ranges.finish();
    for (const AddressRange& range : given) {
      int overlaps = 0;
      for (const AddressRange& other : given) {
        overlaps += !range.intersection(other).is_empty();
      }
      const int index = kept.find_if([&](const CracRanges::Entry& entry) {
        return entry.range.start == range.start && entry.range.end == range.end;
      });
      ASSERT_EQ(overlaps == 1, index >= 0);
    }
    for (int i = 1; i < kept.length(); i++) {
      ASSERT_LE(kept.at(i - 1).range.end, kept.at(i).range.start);
    }
  }
}

// Anonymous, private file and shared memory side by side, as in the heap of a restored JVM.
class MixedMemory {
  static const int part_pages = 4;
  const size_t _part = part_pages * os::vm_page_size();

  void map_file(size_t offset, int flags) {
    const int fd = memfd_create("test", 0);
    ASSERT_EQ(0, ftruncate(fd, _part));
    memset(base + offset, fill, _part);
    ASSERT_EQ((ssize_t)_part, write(fd, base + offset, _part));
    ASSERT_NE(MAP_FAILED, mmap(base + offset, _part, PROT_READ | PROT_WRITE, flags | MAP_FIXED, fd, 0));
    close(fd);
  }

public:
  static const char fill = 0x5a;
  const size_t size = 4 * _part;
  char* const base = (char*)mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  MixedMemory() {
    memset(base, fill, size);
    map_file(_part, MAP_PRIVATE);
    map_file(3 * _part, MAP_SHARED);
  }

  ~MixedMemory() { munmap(base, size); }
};

static void check_random_ranges(MemoryReleaser::Mode mode) {
  SeededRandom random(3);
  for (int round = 0; round < 200; round++) {
    MixedMemory memory;
    const size_t step = round % 2 == 0 ? 1 : os::vm_page_size();
    const size_t start = align_down(random.below(memory.size + 1), step);
    const size_t end = align_down(random.below(memory.size + 1), step);
    MemoryReleaser releaser(mode);
    releaser.do_range(memory.base + start, memory.base + end);

    ASSERT_EQ(start < end ? end - start : 0, releaser.take_count());
    for (size_t i = 0; i < memory.size; i++) {
      ASSERT_EQ(start <= i && i < end ? 0 : (int)MixedMemory::fill, memory.base[i]) << start << "-" << end << " at " << i;
    }
  }
}

TEST_VM(CracMemoryReleaser, unmapping_clears_the_range_and_nothing_else) {
  check_random_ranges(MemoryReleaser::Mode::unmap);
}

TEST_VM(CracMemoryReleaser, zeroing_clears_the_range_and_nothing_else) {
  check_random_ranges(MemoryReleaser::Mode::zero);
}

static size_t resident_pages(char* base, size_t count) {
  unsigned char state[16];
  EXPECT_EQ(0, mincore(base, count * os::vm_page_size(), state));
  size_t resident = 0;
  for (size_t i = 0; i < count; i++) {
    resident += state[i] & 1;
  }
  return resident;
}

TEST_VM(CracMemoryReleaser, zeroing_keeps_residency_and_skips_uncommitted_memory) {
  const size_t page = os::vm_page_size();
  char* const base = (char*)mmap(nullptr, 8 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  base[page] = base[6 * page] = 1;
  ASSERT_EQ(0, mprotect(base + 3 * page, page, PROT_NONE));

  MemoryReleaser(MemoryReleaser::Mode::zero).do_range(base + 1, base + 8 * page - 1);
  EXPECT_EQ(2u, resident_pages(base, 8));
  EXPECT_EQ(0, base[page] + base[6 * page]);

  MemoryReleaser(MemoryReleaser::Mode::unmap).do_range(base + 1, base + 8 * page - 1);
  EXPECT_EQ(0u, resident_pages(base, 8));
  munmap(base, 8 * page);
}

TEST_VM(CracUnusedMemory, a_task_queue_is_unused_only_while_it_is_empty) {
  struct Zeroer : public UnusedMemoryClosure {
    size_t bytes = 0;
    void do_range(const void* start, const void* end) override {
      const AddressRange range = AddressRange::of(start, end);
      memset(range.base(), 0, range.size());
      bytes += range.size();
    }
  } zeroer;
  using Queue = GenericTaskQueue<size_t, mtTest, 16>;
  Queue spent, busy;
  GenericTaskQueueSet<Queue, mtTest> queues(2);
  queues.register_queue(0, &spent);
  queues.register_queue(1, &busy);
  size_t task;
  ASSERT_TRUE(spent.push(1) && spent.pop_local(task) && busy.push(2));

  UnusedMemory::in_task_queues(&queues, &zeroer);

  EXPECT_EQ(16 * sizeof(size_t), zeroer.bytes);
  EXPECT_TRUE(busy.pop_local(task) && task == 2);
  EXPECT_TRUE(spent.push(3) && spent.pop_local(task) && task == 3);
}
