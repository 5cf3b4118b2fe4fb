// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

/** Drops the runs that a fixed-rate task missed in the image, and keeps the phase of the rest. */
public final class FixedRate {
    private FixedRate() { }

    /** When a task is due next, by {@code System.nanoTime()}, now that the run due at {@code due} has ended. */
    public static long nextNanos(long due, long period) {
        if (Epoch.isCopy() && due - Epoch.restoreNanos() < 0) {
            return lastDue(due, period, System.nanoTime()) + period;
        }
        return due + period;
    }

    /** The latest time in a schedule that is not after {@code now}, given one that is not. */
    public static long lastDue(long due, long period, long now) {
        return now - (now - due) % period;
    }
}
