// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_CRACASSERTS_HPP
#define SHARE_CRAC_CRACASSERTS_HPP

#include "runtime/javaThread.inline.hpp"
#include "runtime/mutexLocker.hpp"
#include "runtime/safepoint.hpp"
#include "runtime/threads.hpp"
#include "utilities/debug.hpp"

// The places in which this folder's code runs.

// The world is stopped, apart from threads in native code.
#define assert_vm_thread_at_safepoint() \
  assert(SafepointSynchronize::is_at_safepoint() && Thread::current()->is_VM_thread(), "must be the VM thread, at a safepoint")

// The same, and the thread that asked for the operation keeps others from starting a collection.
#define assert_heap_locked_at_safepoint()                       \
  do {                                                          \
    assert_vm_thread_at_safepoint();                            \
    assert(Heap_lock->is_locked(), "must have the Heap_lock");  \
  } while (false)

// The world runs, and this thread may wait for a safepoint.
#define assert_java_thread_in_vm()                                                                  \
  do {                                                                                              \
    assert(JavaThread::current()->thread_state() == _thread_in_vm, "must be a Java thread in the VM"); \
    assert(!Thread::current()->owns_locks(), "must hold no lock");                                  \
  } while (false)

// The VM has no thread yet but the one that creates it.
#define assert_before_other_threads() \
  assert(Threads::number_of_threads() == 0, "must be called while the arguments are processed")

#endif // SHARE_CRAC_CRACASSERTS_HPP
