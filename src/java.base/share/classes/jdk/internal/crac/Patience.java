// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** The time for which one checkpoint waits for native calls, in all. It runs from the first question. */
final class Patience {
    private static final int SECONDS = 10;
    private static final long PAUSE_NANOS = 20_000_000;

    private long deadline;
    private boolean started;

    long millisLeft() {
        if (!started) {
            started = true;
            deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(SECONDS);
        }
        return Math.max(0, TimeUnit.NANOSECONDS.toMillis(deadline - System.nanoTime()));
    }

    /** Lets a moment pass, or throws the refusal if the time is up. */
    void pauseFor(String obstacle) throws CheckpointFailure {
        if (millisLeft() == 0) {
            throw new CheckpointFailure("After " + SECONDS + " seconds, " + obstacle + ". Threads get new ids in a copy,"
                + " so a lock that native code holds would never be released. Let the call end, or stop it in a Resource");
        }
        LockSupport.parkNanos(PAUSE_NANOS);
    }

    /** Returns when no thread holds the dynamic linker's lock for a library of its own. */
    void awaitLibraryLoads() throws CheckpointFailure {
        for (String thread; (thread = CracVM.findLibraryLoad()) != null; ) {
            pauseFor(thread + " has not returned");
        }
    }
}
