// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

/** What only the package {@code java.lang} can do for a copy. */
public interface ProcessAccess {
    /** Reads the environment and the process's id again. */
    void refresh();

    /**
     * Changes whether the threads that the current one creates are daemons, and returns the old
     * value. The thread must have that again before it ends, since the VM counts it by that.
     */
    boolean passOnDaemon(boolean daemon);

    /** Ends the JVM as the launcher does after {@code main}. Unlike {@code System.exit}, it sets up no logger. */
    void endAfterMain(int status);
}
