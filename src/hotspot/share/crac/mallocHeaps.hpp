// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_MALLOCHEAPS_HPP
#define SHARE_CRAC_MALLOCHEAPS_HPP

#include "memory/allStatic.hpp"

class CracRanges;

// The memory of glibc's malloc.
class MallocHeaps : AllStatic {
public:
  // malloc_trim leaves the free top of a thread arena alone, and malloc
  // lets that grow to 64 MiB. This has free() give it back instead.
  static void keep_trimmed();

  // Adds the heaps of the thread arenas. They can be mapped from an image:
  // calloc clears whatever a heap has once had, and nothing calls mremap on
  // them. That is not true of the chunks that malloc gets from mmap.
  static void add_to(CracRanges* ranges);

  // In a copy, a page that malloc gives back reverts to the image, like one
  // that was never touched. This writes to all pages of the heaps, so that
  // after a trim the unwritten ones are the free ones. Returns whether it could.
  static bool mark_as_written();

  // Zeroes the free chunks that malloc will hand out, so that trimming frees only zeros.
  static void zero_free_memory();

  // malloc puts off filing the chunks that are freed. Every copy would have
  // to do that, with a write to each chunk. This may make more arenas.
  static void sort_free_chunks();
};

#endif // SHARE_CRAC_MALLOCHEAPS_HPP
