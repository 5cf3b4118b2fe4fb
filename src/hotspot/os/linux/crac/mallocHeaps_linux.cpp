// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracAsserts.hpp"
#include "crac/cracRanges.hpp"
#include "crac/mallocHeaps.hpp"
#include "crac/memoryMap.hpp"
#include "crac_madvise.h"
#include "os_linux.hpp"
#include "runtime/os.hpp"
#include "runtime/safefetch.hpp"
#include "utilities/permitForbiddenFunctions.hpp"

#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>

// Each heap has a reservation of this size and alignment.
static const size_t heap_reservation = 64 * M;

// No interface lists the heaps, so they are known by the four words that they
// start with: their arena, the arena's previous heap, and two sizes. What is
// missed here is only copied. Returns the size in use, or 0 if this is no heap.
static size_t heap_size(uintptr_t base) {
  uintptr_t words[4];
  for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
    words[i] = (uintptr_t)SafeFetchN((intptr_t*)base + i, 0);
  }
  const uintptr_t arena = words[0], previous = words[1], size = words[2], accessible = words[3];
  const size_t arena_offset = arena % heap_reservation;
  const bool is_heap = arena_offset >= sizeof(words) && arena_offset <= 2 * sizeof(words) &&
                       (previous == 0 ? arena - arena_offset == base : is_aligned(previous, heap_reservation)) &&
                       size <= accessible && accessible <= heap_reservation &&
                       is_aligned(size | accessible, os::vm_page_size());
  return is_heap ? size : 0;
}

template <typename Function>
static void for_each_heap(const MemoryMap& map, Function function) {
  for (const MemoryMap::Mapping& mapping : map.mappings()) {
    if (mapping.protection != (PROT_READ | PROT_WRITE) || mapping.backing == MemoryMap::Backing::shared) {
      continue;
    }
    // The heap before this one may be full, and then the kernel shows the two as one.
    for (uintptr_t base = align_up(mapping.range.start, heap_reservation); base < mapping.range.end;
         base += heap_reservation) {
      const size_t size = heap_size(base);
      if (size > 0) {
        function(AddressRange{ base, base + size });
      }
    }
  }
}

void MallocHeaps::add_to(CracRanges* ranges) {
  for_each_heap(MemoryMap(), [&](AddressRange heap) {
    ranges->add({ heap.start, heap.start + heap_reservation }, "malloc", "map");
  });
}

bool MallocHeaps::mark_as_written() {
  assert_vm_thread_at_safepoint();
  const MemoryMap map;
  bool marked = map.mappings().is_nonempty();
  for_each_heap(map, [&](AddressRange heap) {
    map.for_each_part(heap, [&](AddressRange part, const MemoryMap::Mapping& mapping) {
      // Unlike a store, this is safe while a thread in native code shrinks the heap.
      if (mapping.backing == MemoryMap::Backing::private_file) {
        marked = marked && ::madvise(part.base(), part.size(), MADV_POPULATE_WRITE) == 0;
      }
    });
  });
  return marked;
}

void MallocHeaps::keep_trimmed() {
  const char* const tunables = ::getenv("GLIBC_TUNABLES");
  if (::getenv("MALLOC_TRIM_THRESHOLD_") == nullptr && ::getenv("MALLOC_MMAP_THRESHOLD_") == nullptr &&
      (tunables == nullptr || strstr(tunables, "_threshold=") == nullptr)) {
    // Setting one threshold stops malloc from raising the other by itself.
    ::mallopt(M_TRIM_THRESHOLD, 128 * K);
    ::mallopt(M_MMAP_THRESHOLD, 4 * M);
  }
}

// Each request that is too large for the thread's cache sorts up to 10,000.
static void sort_own_arena() {
  for (int i = 0; i < 16; i++) {
    void* volatile chunk = permit_forbidden_function::malloc(16 * K);
    permit_forbidden_function::free(chunk);
  }
}

// Before glibc 2.33 the sums wrap around at 4 GiB.
static os::Linux::glibc_mallinfo malloc_info() {
  os::Linux::glibc_mallinfo info;
  bool might_have_wrapped;
  os::Linux::get_mallinfo(&info, &might_have_wrapped);
  return info;
}

static size_t footprint() {
  const os::Linux::glibc_mallinfo info = malloc_info();
  return info.arena + info.hblkhd;
}

// Takes free chunks of the calling thread's arena, large ones first, for as long as that does not grow it.
static void zero_own_arena() {
  // mallinfo walks all free chunks.
  const int chunks_between_checks = 8;
  // Another allocator that takes the place of malloc may never be seen to grow.
  size_t free_bytes = malloc_info().fordblks;
  void* taken = nullptr;
  for (size_t size = 64 * K; size >= 4 * K; size /= 2) {
    const size_t before = footprint();
    for (int count = 1; count % chunks_between_checks != 0 || footprint() == before; count++) {
      void* const chunk = free_bytes >= size ? permit_forbidden_function::malloc(size) : nullptr;
      if (chunk == nullptr) {
        break;
      }
      free_bytes -= size;
      explicit_bzero(chunk, size);
      *(void**)chunk = taken;
      taken = chunk;
    }
  }
  while (taken != nullptr) {
    void* const next = *(void**)taken;
    permit_forbidden_function::free(taken);
    taken = next;
  }
}

// A thread reaches only its own arena. It starts the next one while it lives,
// so that malloc gives that one another arena.
struct ArenaTour {
  void (*const visit)();
  int remaining;

  static void* go(void* argument) {
    ArenaTour* const tour = static_cast<ArenaTour*>(argument);
    tour->visit();
    if (--tour->remaining > 0) {
      tour->visit_next();
    }
    return nullptr;
  }

  // glibc would keep a stack of its own making, and the image would have it.
  void visit_next() {
    const size_t size = 1 * M;
    void* const stack = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED) {
      return;
    }
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_t next;
    if (pthread_attr_setstack(&attributes, stack, size) == 0 && pthread_create(&next, &attributes, go, this) == 0) {
      pthread_join(next, nullptr);
    }
    pthread_attr_destroy(&attributes);
    ::munmap(stack, size);
  }
};

static void visit_arenas(void (*visit)()) {
  // The caller's arena may come round again, and the main arena has no heap.
  ArenaTour tour = { visit, 2 };
  for_each_heap(MemoryMap(), [&](AddressRange) { tour.remaining++; });
  ArenaTour::go(&tour);
}

void MallocHeaps::sort_free_chunks() {
  assert_vm_thread_at_safepoint();
  visit_arenas(sort_own_arena);
}

void MallocHeaps::zero_free_memory() {
  assert_vm_thread_at_safepoint();
  visit_arenas(zero_own_arena);
}
