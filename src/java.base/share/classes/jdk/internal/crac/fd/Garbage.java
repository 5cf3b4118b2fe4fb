// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.fd;

import java.util.Arrays;
import java.util.concurrent.TimeUnit;

import jdk.internal.access.SharedSecrets;
import jdk.internal.crac.CracVM;

/** Has the descriptors closed that only unreachable objects hold. */
final class Garbage {
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(10);

    private Garbage() { }

    /** Returns when every cleaner and the finalizer wait for more, or when the time is up. */
    static void clean() {
        CracVM.collect();
        long deadline = System.nanoTime() + PATIENCE_NANOS;
        try {
            while (SharedSecrets.getJavaLangRefAccess().waitForReferenceProcessing()) {
                Thread.onSpinWait();
            }
            while (isCleaning() && System.nanoTime() - deadline < 0) {
                Thread.sleep(2);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static boolean isCleaning() {
        return Thread.getAllStackTraces().entrySet().stream().anyMatch(thread -> {
            StackTraceElement[] stack = thread.getValue();
            // One that has been notified, and has not run yet, is blocked.
            boolean waits = isIn(stack, "java.lang.ref.ReferenceQueue") && thread.getKey().getState().name().endsWith("WAITING");
            return !waits && thread.getKey() != Thread.currentThread()
                && (isIn(stack, "jdk.internal.ref.CleanerImpl") || isIn(stack, "java.lang.ref.Finalizer$FinalizerThread"));
        });
    }

    private static boolean isIn(StackTraceElement[] stack, String type) {
        return Arrays.stream(stack).anyMatch(frame -> frame.getClassName().equals(type));
    }
}
