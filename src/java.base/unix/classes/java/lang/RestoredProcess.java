// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package java.lang;

import jdk.internal.crac.Epoch;
import jdk.internal.crac.ProcessAccess;
import jdk.internal.crac.RestoreCommand;
import jdk.internal.misc.Unsafe;

/** Brings what this package has cached about its own process up to date in a restored copy. */
final class RestoredProcess implements ProcessAccess {
    private static ProcessHandleImpl handle;
    private static int handleEpoch;
    private static int pathEpoch;

    // The first checkpoint initializes this class.
    static {
        Unsafe.getUnsafe().ensureClassInitialized(ProcessHandleImpl.class);
        RestoreCommand.setProcessAccess(new RestoredProcess());
    }

    private RestoredProcess() { }

    /** Stands in for {@code ProcessHandle.current()}, on whichever thread asks first. */
    static synchronized ProcessHandleImpl handle() {
        if (handleEpoch != Epoch.current()) {
            handleEpoch = Epoch.current();
            handle = ProcessHandleImpl.currentAnew();
        }
        return handle;
    }

    /** Runs before a copy starts a process, which is looked for in the copy's {@code PATH}. */
    static synchronized void followPath() {
        if (pathEpoch != Epoch.current()) {
            pathEpoch = Epoch.current();
            readPath();
        }
    }

    private static native void readPath();

    @Override
    public boolean passOnDaemon(boolean daemon) {
        Thread current = Thread.currentThread();
        boolean old = current.isDaemon();
        if (!current.isVirtual()) {
            current.daemon(daemon);
        }
        return old;
    }

    @Override
    public void endAfterMain(int status) {
        Shutdown.shutdown();
        Runtime.getRuntime().halt(status);
    }

    @Override
    public void refresh() {
        // This also reads the host's boot time again, from which all start times count.
        handle();
    }
}
