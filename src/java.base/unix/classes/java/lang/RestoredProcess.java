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
    public void refresh() {
        // This also reads the host's boot time again, from which all start times count.
        handle();
    }
}
