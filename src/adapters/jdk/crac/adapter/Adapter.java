// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.adapter;

import java.util.List;

/**
 * Knows what the objects of one library would get wrong in a copy. It has a public constructor without parameters,
 * and its jar names it in {@code META-INF/services/jdk.crac.adapter.Adapter}.
 *
 * <p>An adapter is not linked against its library. It reaches fields by their names, so it also fits a library
 * that has been relocated or has a class loader of its own. If a field or a method is missing or has another
 * type, the checkpoint is refused.
 */
public interface Adapter {
    /** What messages and {@code -Djdk.crac.adapters.off} call it. */
    String name();

    /** Those that it fits. */
    Versions versions();

    /**
     * The classes whose objects or static fields it looks at. Each name fits with any package before it, so
     * {@code netty.util.HashedWheelTimer} is also that class under a shaded name.
     */
    List<String> classes();

    /** Those of its classes that show that the library is in use, if the others are not the library's own. */
    default List<String> signs() {
        return classes();
    }

    /** The classes and packages whose random values it renews or knows to be harmless. A package ends with a dot. */
    default List<String> coveredDraws() {
        return classes();
    }

    /** Whether the original gets the changes too if it goes on, so that its image does not predict it. */
    default boolean renewsOriginal() {
        return false;
    }

    /** Runs before the checkpoint, while the other threads run. It may call the library, and may run more than once. */
    default void beforeCheckpoint(Library library) throws Exception { }

    /**
     * Says what each copy has to change, and changes nothing itself. The other threads are held from this call
     * until the copy has made the changes, so it must not wait for them or for their locks. It may run more than
     * once, also while they are not held, and only the last run counts.
     */
    void plan(Library library) throws Exception;
}
