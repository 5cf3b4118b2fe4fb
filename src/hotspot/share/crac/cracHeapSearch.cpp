// SPDX-License-Identifier: GPL-2.0-only

#include "classfile/classLoaderDataGraph.hpp"
#include "classfile/javaClasses.inline.hpp"
#include "classfile/vmClasses.hpp"
#include "crac/cracAsserts.hpp"
#include "crac/cracHeapSearch.hpp"
#include "crac/cracMessage.hpp"
#include "gc/shared/collectedHeap.hpp"
#include "memory/iterator.hpp"
#include "memory/oopFactory.hpp"
#include "memory/resourceArea.hpp"
#include "memory/universe.hpp"
#include "oops/instanceKlass.inline.hpp"
#include "oops/objArrayOop.inline.hpp"
#include "oops/oop.inline.hpp"
#include "oops/oopHandle.inline.hpp"
#include "runtime/handles.inline.hpp"
#include "runtime/mutexLocker.hpp"
#include "runtime/vmOperation.hpp"
#include "runtime/vmThread.hpp"
#include "utilities/growableArray.hpp"

// Objects that outlast a safepoint.
class FoundObjects : public StackObj {
  GrowableArrayCHeap<OopHandle, mtInternal> _handles;

public:
  ~FoundObjects() {
    for (OopHandle handle : _handles) {
      handle.release(Universe::vm_global());
    }
  }

  void add(oop object) { _handles.append(OopHandle(Universe::vm_global(), object)); }
  bool is_empty() const { return _handles.is_empty(); }

  objArrayOop to_array(Klass* element, TRAPS) const {
    const objArrayOop array = oopFactory::new_objArray(element, _handles.length(), CHECK_NULL);
    for (int i = 0; i < _handles.length(); i++) {
      array->obj_at_put(i, _handles.at(i).resolve());
    }
    return array;
  }
};

class FindWatchedClasses : public KlassClosure {
  GrowableArrayCHeap<const char*, mtInternal> _endings;
  FoundObjects* const _found;

  static bool has_ending(const Symbol* name, const char* ending) {
    const int length = checked_cast<int>(strlen(ending));
    const int start = name->utf8_length() - length;
    return name->ends_with(ending, length) && (start == 0 || name->char_at(start - 1) == JVM_SIGNATURE_SLASH);
  }

public:
  FindWatchedClasses(const CracMessage& watched, FoundObjects* found) : _found(found) {
    const CracKey key = CRAC_KEY_WATCHED_CLASS;
    for (const char* ending = watched.next(key); ending != nullptr; ending = watched.next(key, ending)) {
      _endings.append(ending);
    }
  }

  void do_klass(Klass* klass) override {
    if (!klass->is_instance_klass()) {
      return;
    }
    const InstanceKlass* const candidate = InstanceKlass::cast(klass);
    if (!candidate->is_initialized() && !candidate->is_being_initialized()) {
      return;
    }
    for (const char* ending : _endings) {
      if (has_ending(candidate->name(), ending)) {
        _found->add(candidate->java_mirror());
        return;
      }
    }
  }
};

objArrayOop CracHeapSearch::classes(const CracMessage& watched, TRAPS) {
  assert_java_thread_in_vm();
  FoundObjects found;
  {
    FindWatchedClasses closure(watched, &found);
    MutexLocker locker(THREAD, ClassLoaderDataGraph_lock);
    ClassLoaderDataGraph::loaded_classes_do_keepalive(&closure);
  }
  return found.to_array(vmClasses::Class_klass(), THREAD);
}

bool CracHeapSearch::has_class(const CracMessage& watched) {
  assert_vm_thread_at_safepoint();
  FoundObjects found;
  FindWatchedClasses closure(watched, &found);
  ClassLoaderDataGraph::loaded_classes_do_keepalive(&closure);
  return !found.is_empty();
}

class FindInstances : public ObjectClosure {
  const GrowableArray<Klass*>& _classes;
  FoundObjects* const _found;

public:
  FindInstances(const GrowableArray<Klass*>& classes, FoundObjects* found) : _classes(classes), _found(found) {}

  void do_object(oop object) override {
    for (Klass* klass : _classes) {
      if (object->klass()->is_subtype_of(klass)) {
        // A concurrent marking may not have reached it, and never would.
        Universe::heap()->keep_alive(object);
        _found->add(object);
        return;
      }
    }
  }
};

class VM_SearchHeap : public VM_Operation {
  ObjectClosure* const _closure;

public:
  explicit VM_SearchHeap(ObjectClosure* closure) : _closure(closure) {}

  VMOp_Type type() const override   { return VMOp_Crac; }
  const char* name() const override { return "SearchHeap"; }

  void doit() override {
    Universe::heap()->ensure_parsability(false /* retire_tlabs */);
    Universe::heap()->object_iterate(_closure);
  }
};

objArrayOop CracHeapSearch::instances(objArrayHandle mirrors, TRAPS) {
  assert_java_thread_in_vm();
  ResourceMark rm(THREAD);
  GrowableArray<Klass*> classes(mirrors->length());
  for (int i = 0; i < mirrors->length(); i++) {
    classes.append(java_lang_Class::as_Klass(mirrors->obj_at(i)));
  }
  FoundObjects found;
  {
    MutexLocker locker(THREAD, Heap_lock);
    FindInstances closure(classes, &found);
    VM_SearchHeap operation(&closure);
    VMThread::execute(&operation);
  }
  return found.to_array(vmClasses::Object_klass(), THREAD);
}
