// SPDX-License-Identifier: GPL-2.0-only

package shaded.acme;

import java.security.SecureRandom;
import java.util.concurrent.locks.LockSupport;

/** A library whose ids have a number for the process. */
public final class Counter {
    private static final long PROCESS = new SecureRandom().nextLong();

    private volatile boolean isRenewed;
    private boolean isStuck;

    /** It is compiled with the number as a constant. */
    public static long process() {
        return PROCESS;
    }

    /** Nobody renews it yet. */
    public Counter() { }

    /** Whether an adapter has seen to it. */
    public boolean isRenewed() {
        return isRenewed;
    }

    /** Stays in the middle of its work. */
    public void work(long nanos) {
        isStuck = true;
        LockSupport.parkNanos(nanos);
        isStuck = false;
    }
}
