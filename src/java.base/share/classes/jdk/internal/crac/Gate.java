// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

/** Keeps clients from outside waiting until {@link StartCache} has its image. {@code gate.h} describes the natives. */
public final class Gate {
    private static volatile boolean isInUse;

    private Gate() { }

    static void begin() {
        NetLibrary.load();
        arm();
        isInUse = true;
    }

    /** The listener in whose place a descriptor is, or else that descriptor. */
    public static int listenerBehind(int fd) {
        return isInUse ? findBehind(fd) : fd;
    }

    /** Whether a descriptor is one that the application does not know, and that a copy does not need. */
    public static boolean owns(int fd) {
        return isInUse && (keepsListener(fd) || CacheHelper.owns(fd));
    }

    /** Runs in each copy, before its callbacks. */
    static void endInCopy() {
        if (isInUse) {
            finish(true);
            CacheHelper.unlock();
        }
    }

    static void finish(boolean isCopy) {
        end(isCopy);
        CacheHelper.closeVariables();
        isInUse = false;
    }

    private static native void arm();
    static native void awaitListener();
    static native void decide(boolean holds);
    static native int[] ports();
    static native int count();
    static native String findLeak();
    static native void keepClosed();
    private static native int findBehind(int fd);
    private static native boolean keepsListener(int fd);
    static native void open();
    static native boolean wasShutForDump();
    static native boolean hasClosed();
    private static native void end(boolean isCopy);
}
