// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.internal.jcrac;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** The time since it was made or reset. */
final class Stopwatch {
    private long began = System.nanoTime();

    static void pause(Duration time) {
        LockSupport.parkNanos(time.toNanos());
    }

    Duration elapsed() {
        return Duration.ofNanos(System.nanoTime() - began);
    }

    boolean hasPassed(Duration time) {
        return elapsed().compareTo(time) >= 0;
    }

    void reset() {
        began = System.nanoTime();
    }
}
