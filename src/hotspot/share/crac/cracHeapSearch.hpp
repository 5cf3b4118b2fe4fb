// SPDX-License-Identifier: GPL-2.0-only

#ifndef SHARE_CRAC_CRACHEAPSEARCH_HPP
#define SHARE_CRAC_CRACHEAPSEARCH_HPP

#include "memory/allStatic.hpp"
#include "oops/oopsHierarchy.hpp"
#include "runtime/handles.hpp"
#include "utilities/exceptions.hpp"

class CracMessage;

// Finds the classes and the objects of the libraries that adapters renew.
class CracHeapSearch : AllStatic {
public:
  // The classes that a message watches, and whose initialization has begun. A name fits with any package before
  // it, since a library may have been relocated.
  static objArrayOop classes(const CracMessage& watched, TRAPS);
  // The same at a safepoint.
  static bool has_class(const CracMessage& watched);

  // Of these classes and their subclasses. Some may be garbage.
  static objArrayOop instances(objArrayHandle mirrors, TRAPS);
};

#endif // SHARE_CRAC_CRACHEAPSEARCH_HPP
