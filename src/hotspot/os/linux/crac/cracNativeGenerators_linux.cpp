// SPDX-License-Identifier: GPL-2.0-only

#include "crac/cracAsserts.hpp"
#include "crac/cracNativeGenerators.hpp"
#include "crac/memoryMap.hpp"
#include "runtime/interfaceSupport.inline.hpp"
#include "runtime/os.hpp"
#include "utilities/growableArray.hpp"

#include <dlfcn.h>
#include <link.h>

// OpenSSL's, from 1.0 on. In 1.1.1 and later, the generators of all threads follow the one that it reseeds.
typedef void (*RandAdd)(const void* bytes, int size, double entropy);

static GrowableArrayCHeap<RandAdd, mtInternal>* functions = nullptr;
static GrowableArrayCHeap<address, mtInternal>* pages = nullptr;

using Names = GrowableArrayCHeap<char*, mtInternal>;

static int add_name(dl_phdr_info* library, size_t, void* names) {
  static_cast<Names*>(names)->append(os::strdup_check_oom(library->dlpi_name));
  return 0;
}

// A library that has the function stays open, so that nothing unloads it.
static void find_function(const char* name) {
  void* const library = ::dlopen(*name == '\0' ? nullptr : name, RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) {
    return;
  }
  const RandAdd function = CAST_TO_FN_PTR(RandAdd, ::dlsym(library, "RAND_add"));
  if (function == nullptr || !functions->append_if_missing(function)) {
    ::dlclose(library);
    return;
  }
  // The first call sets the library up, which no copy should have to do.
  u1 seed[32] = {};
  function(seed, sizeof(seed), 0);
}

void CracNativeGenerators::find(JavaThread* current, bool with_pages) {
  assert_java_thread_in_vm();
  ThreadToNativeFromVM native(current);
  if (functions == nullptr) {
    functions = new GrowableArrayCHeap<RandAdd, mtInternal>();
    pages = new GrowableArrayCHeap<address, mtInternal>();
  }
  Names names;
  ::dl_iterate_phdr(add_name, &names);
  for (char* name : names) {
    find_function(name);
    os::free(name);
  }
  pages->clear();
  if (with_pages) {
    MemoryMap::find_pages_wiped_on_fork(pages);
  }
}

void CracNativeGenerators::wipe_as_on_fork() {
  assert_vm_thread_at_safepoint();
  for (address page : *pages) {
    memset(page, 0, os::vm_page_size());
  }
}

void CracNativeGenerators::add_entropy(const void* bytes, size_t size) {
  assert_vm_thread_at_safepoint();
  for (int i = 0; size > 0 && i < functions->length(); i++) {
    functions->at(i)(bytes, checked_cast<int>(size), (double)size);
  }
}
