// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Tells when an application that listens has finished its start. */
final class Quiet {
    private static final long LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(5);
    /** It is quiet if its threads have worked in no more than one of so many looks in a row. */
    private static final int LOOKS = 20;

    private final Thread main;

    Quiet(Thread main) {
        this.main = main;
    }

    /** Returns false if it is not quiet by that {@code nanoTime}, or does not listen any more. */
    boolean await(long deadline) {
        int history = -1;
        while (System.nanoTime() - deadline < 0 && Gate.count() > 0) {
            history = history << 1 | (Activity.othersWork() ? 1 : 0);
            if (Integer.bitCount(history & (1 << LOOKS) - 1) <= 1) {
                if (!mainAwaitsAnswer()) {
                    return true;
                }
                history = -1;
            }
            LockSupport.parkNanos(LOOK_NANOS);
        }
        return false;
    }

    /** As for a database that migrates. A copy would find that connection reset. */
    boolean mainAwaitsAnswer() {
        for (StackTraceElement frame : main.getStackTrace()) {
            String name = frame.getClassName();
            if (name.equals("java.net.Socket") || name.startsWith("java.net.Socket$") || name.equals("sun.nio.ch.SocketChannelImpl")
                || name.equals("jdk.internal.net.http.HttpClientImpl") || name.equals("java.net.InetAddress")) {
                return true;
            }
        }
        return false;
    }
}
