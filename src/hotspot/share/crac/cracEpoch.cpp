// SPDX-License-Identifier: GPL-2.0-only

#include "classfile/symbolTable.hpp"
#include "classfile/systemDictionary.hpp"
#include "code/codeCache.hpp"
#include "crac/cracAsserts.hpp"
#include "crac/cracClock.hpp"
#include "crac/cracCompiledCode.hpp"
#include "crac/cracCpu.hpp"
#include "crac/cracEpoch.hpp"
#include "crac/cracHost.hpp"
#include "crac/cracNativeGenerators.hpp"
#include "oops/fieldStreams.inline.hpp"
#include "oops/instanceKlass.inline.hpp"
#include "oops/klass.inline.hpp"
#include "oops/method.inline.hpp"
#include "oops/oop.inline.hpp"
#include "oops/typeArrayOop.inline.hpp"
#include "runtime/deoptimization.hpp"
#include "runtime/interfaceSupport.inline.hpp"
#include "runtime/os.hpp"
#include "utilities/bytes.hpp"

static const char* const epoch_name = "jdk/internal/crac/Epoch";
static const jbyte in_use = 2;

static InstanceKlass* epoch_klass = nullptr;

static int field(const char* name) {
  for (JavaFieldStream fields(epoch_klass); !fields.done(); fields.next()) {
    if (fields.name()->equals(name)) {
      return fields.offset();
    }
  }
  fatal("Epoch has no field %s", name);
}

bool CracEpoch::is_guard(const Method* method) {
  return (method->name()->equals("isCopy") || method->name()->equals("isReseeded")) &&
         method->method_holder()->name()->equals(epoch_name);
}

static void discard_guarded_code() {
  DeoptimizationScope scope;
  for (int i = 0; i < epoch_klass->methods()->length(); i++) {
    Method* const method = epoch_klass->methods()->at(i);
    if (CracEpoch::is_guard(method)) {
      CodeCache::mark_for_deoptimization(&scope, method);
      if (method->code() != nullptr) {
        scope.mark(method->code());
      }
    }
  }
  scope.deoptimize_marked();
}

void CracEpoch::prepare(TRAPS) {
  assert_java_thread_in_vm();
  TempNewSymbol name = SymbolTable::new_symbol(epoch_name);
  Klass* klass = SystemDictionary::resolve_or_fail(name, true, CHECK);
  klass->initialize(CHECK);
  epoch_klass = InstanceKlass::cast(klass);

  if (epoch_klass->java_mirror()->byte_field(field("usage")) != in_use) {
    epoch_klass->java_mirror()->byte_field_put(field("usage"), in_use);
    CracCompiledCode::await_running_compilations(THREAD);
    discard_guarded_code();
  }
}

static char* given = nullptr;

const char* CracEpoch::given_entropy() {
  return given == nullptr ? "" : given;
}

static void draw_entropy(address bytes, size_t size) {
  CracHost::random_bytes(bytes, size);
  // The kernel of a machine's clone may not have been reseeded.
  for (address word = bytes; word < bytes + size; word += sizeof(uint64_t)) {
    Bytes::put_native_u8(word, Bytes::get_native_u8(word) ^ CracCpu::noise() ^ CracClock::wall_time());
  }
}

void CracEpoch::reseed(const char* entropy) {
  assert_vm_thread_at_safepoint();
  assert(epoch_klass != nullptr, "prepare comes first");
  os::free(given);
  given = os::strdup_check_oom(entropy);

  oop statics = epoch_klass->java_mirror();
  typeArrayOop array = typeArrayOop(statics->obj_field(field("ENTROPY")));
  draw_entropy((address)array->byte_at_addr(0), array->length());

  u1 for_libraries[32];
  draw_entropy(for_libraries, sizeof(for_libraries));
  CracNativeGenerators::add_entropy(for_libraries, sizeof(for_libraries));
  CracNativeGenerators::add_entropy(given, strlen(given));
  statics->int_field_put(field("seedings"), statics->int_field(field("seedings")) + 1);
}

void CracEpoch::advance(const char* entropy) {
  assert_vm_thread_at_safepoint();
  CracNativeGenerators::wipe_as_on_fork();
  reseed(entropy);
  oop statics = epoch_klass->java_mirror();
  statics->long_field_put(field("restoreNanos"), os::javaTimeNanos());
  statics->int_field_put(field("current"), statics->int_field(field("current")) + 1);
}
