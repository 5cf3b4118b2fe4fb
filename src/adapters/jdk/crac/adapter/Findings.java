// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.adapter;

import java.util.Arrays;
import java.util.List;

import jdk.internal.crac.CracVM;
import jdk.internal.misc.Unsafe;

/** The watched classes, their objects and the threads' stacks, as they are at one time. */
final class Findings {
    private final Class<?>[] classes;
    private final Stacks stacks = new Stacks();
    private Object[] instances;

    Findings(List<String> watched) {
        classes = CracVM.findClasses(watched);
    }

    boolean hasAny(Adapter adapter) {
        return adapter.signs().stream().anyMatch(ending -> !classes(ending).isEmpty());
    }

    List<Class<?>> classes(String ending) {
        return Arrays.stream(classes).filter(type -> Names.isClass(type.getName(), ending)).toList();
    }

    /** Static fields that are half made can be neither judged nor renewed. */
    void checkInitialized(Class<?> type) {
        if (Unsafe.getUnsafe().shouldBeInitialized(type)) {
            throw Refusal.notYet(type.getName() + " is being initialized");
        }
    }

    Object[] instances() {
        if (instances == null) {
            instances = CracVM.findInstances(classes);
        }
        return instances;
    }

    Stacks stacks() {
        return stacks;
    }
}
