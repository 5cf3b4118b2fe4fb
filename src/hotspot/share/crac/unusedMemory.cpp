// SPDX-License-Identifier: GPL-2.0-only

#include "code/codeCache.hpp"
#include "crac/cracAsserts.hpp"
#include "crac/cracHeap.hpp"
#include "crac/unusedMemory.hpp"
#include "gc/shared/threadLocalAllocBuffer.inline.hpp"
#include "gc/shared/tlab_globals.hpp"
#include "memory/heap.hpp"
#include "memory/metaspace/chunkManager.hpp"
#include "memory/metaspace/metachunk.hpp"
#include "runtime/mutexLocker.hpp"
#include "runtime/threadSMR.hpp"

void UnusedMemory::in_heap(UnusedMemoryClosure* closure) {
  assert_heap_locked_at_safepoint();
  CracHeap::heap()->iterate_unused(closure);

  // A buffer that was handed out since the collection still holds what died there.
  for (JavaThreadIteratorWithHandle threads; JavaThread* thread = threads.next(); ) {
    if (UseTLAB && thread->tlab().end() != nullptr) {
      closure->do_range(thread->tlab().top(), thread->tlab().hard_end());
    }
  }
}

void UnusedMemory::in_metaspace(UnusedMemoryClosure* closure) {
  assert_vm_thread_at_safepoint();
  using namespace metaspace;
  MutexLocker locker(Metaspace_lock, Mutex::_no_safepoint_check_flag);
  const ChunkManager* const managers[] = { ChunkManager::chunkmanager_nonclass(), ChunkManager::chunkmanager_class() };
  for (const ChunkManager* manager : managers) {
    for (chunklevel_t level = chunklevel::LOWEST_CHUNK_LEVEL;
         manager != nullptr && level <= chunklevel::HIGHEST_CHUNK_LEVEL; level++) {
      // A chunk's header is kept apart from its memory.
      for (const Metachunk* chunk = manager->_chunks.first_at_level(level); chunk != nullptr; chunk = chunk->next()) {
        closure->do_range(chunk->base(), chunk->committed_top());
      }
    }
  }
}

void UnusedMemory::in_code_cache(UnusedMemoryClosure* closure) {
  assert_vm_thread_at_safepoint();
  // That verification expects a pattern in free blocks.
  if (VerifyCodeCache) {
    return;
  }
  MutexLocker locker(CodeCache_lock, Mutex::_no_safepoint_check_flag);
  for (const CodeHeap* heap : *CodeCache::heaps()) {
    for (const FreeBlock* block = heap->freelist(); block != nullptr; block = block->link()) {
      closure->do_range(block + 1, (const char*)block + block->length() * heap->segment_size());
    }
    closure->do_range(heap->low() + heap->allocated_capacity() + heap->allocated_in_freelist(), heap->high());
  }
}
