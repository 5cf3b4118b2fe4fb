// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

/** Tells the owner of something that no two copies may share when to make it anew. */
public final class Renewal {
    private volatile int epoch = Epoch.current();

    /** Creates one that is not due before the next restore. */
    public Renewal() { }

    /** True once after each restore. The caller holds the lock that guards what it renews. */
    public boolean isDue() {
        if (!isPending()) {
            return false;
        }
        epoch = Epoch.current();
        return true;
    }

    /** Whether {@link #isDue} would be true. It needs no lock. */
    public boolean isPending() {
        return Epoch.isCopy() && epoch != Epoch.current();
    }
}
