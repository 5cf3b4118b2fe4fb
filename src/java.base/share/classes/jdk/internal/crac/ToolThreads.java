// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Waits for the threads of a tool's run, as the launcher does. The warm-up may have left some, such as those of a pool.
 * A normal run would have started one of those only if it had work for it, so they count while they work.
 */
final class ToolThreads {
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private final List<Thread> old = others();
    private final List<StackTraceElement[]> restingPlaces = new ArrayList<>();

    ToolThreads() {
        for (Thread thread : old) {
            restingPlaces.add(thread.getStackTrace());
        }
    }

    private static List<Thread> others() {
        List<Thread> threads = KeepAlive.applicationThreads();
        threads.remove(Thread.currentThread());
        return threads;
    }

    void await() throws InterruptedException {
        while (true) {
            boolean isAtRest = oldOnesRest();
            List<Thread> started = others();
            started.removeAll(old);
            Thread.interrupted();
            if (!started.isEmpty()) {
                started.getFirst().join();
            } else if (isAtRest) {
                return;
            } else {
                LockSupport.parkNanos(POLL_NANOS);
            }
        }
    }

    /** One that has just been woken is still in its place, and only the kernel knows. */
    private boolean oldOnesRest() {
        return old.isEmpty() || !Activity.othersWork() && areInTheirPlaces() && !Activity.othersWork();
    }

    private boolean areInTheirPlaces() {
        for (int i = 0; i < old.size(); i++) {
            if (old.get(i).isAlive() && !Arrays.equals(old.get(i).getStackTrace(), restingPlaces.get(i))) {
                return false;
            }
        }
        return true;
    }
}
