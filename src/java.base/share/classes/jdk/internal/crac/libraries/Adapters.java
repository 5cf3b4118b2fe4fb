// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.libraries;

import java.util.List;

import jdk.internal.crac.Attempt;

/**
 * All that the JDK knows of particular libraries, for one checkpoint. It is implemented outside the JDK's modules,
 * in {@code lib/crac-adapters.jar}.
 */
public interface Adapters {
    /** How the names of the classes end that show that a library with an adapter is in use. */
    List<String> watchedClasses();

    /** Looks for libraries while the other threads run. Returns the names of the adapters that have found theirs. */
    List<String> prepare();

    /** Whether what a class has drawn is harmless in copies, or is renewed by an adapter. */
    boolean explainsDraw(String className);

    /**
     * For the VM, right before the checkpoint's safepoint. Holds the other threads, and works out what a copy has
     * to change. Returns why there can be no checkpoint, or null.
     */
    String holdAndPlan();

    /** For the VM, right after it. The other threads are still held. */
    void renew(boolean isCopy);

    /** In a copy, when they run again. */
    void afterRestore(Attempt attempt);
}
