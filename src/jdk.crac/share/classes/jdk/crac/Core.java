// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac;

import jdk.internal.crac.Attempt;
import jdk.internal.crac.Checkpointer;

/**
 * Requests checkpoints, and gives access to the global context.
 *
 * @since 25
 */
public final class Core {
    private static final GlobalContext GLOBAL = new GlobalContext();

    private Core() { }

    /**
     * Returns the context that every checkpoint notifies.
     *
     * <p>It calls {@link Resource#beforeCheckpoint} on the newest registration
     * first, and {@link Resource#afterRestore} on the oldest first. The JDK's
     * own resources follow them at a checkpoint, and precede them at a restore.
     * A resource that is registered during a checkpoint takes part in the next.
     *
     * <p>A callback has the context class loader of the thread that registered
     * its resource.
     *
     * <p>Resources are held weakly: whoever registers one must keep a reference
     * to it. They are told apart by identity.
     *
     * <p>The suppressed exceptions of a {@link CheckpointException} or
     * {@link RestoreException} that a resource throws stand in for it. If a
     * resource throws {@link InterruptedException}, the thread's interrupt
     * status is set again.
     *
     * @return the global context
     */
    public static Context<Resource> getGlobalContext() {
        return GLOBAL;
    }

    /**
     * Takes a checkpoint. Unless the engine keeps it running, this JVM then ends
     * with status 137 and runs no shutdown hook. The method returns in each copy
     * that is restored from the image. Requests from several threads are served
     * one after the other.
     *
     * @throws CheckpointException if no checkpoint was taken: a resource threw,
     *         a descriptor was open, the engine failed, the JVM has no
     *         {@code CRaCCheckpointTo}, or the caller is a resource's callback.
     *         The JVM goes on.
     * @throws RestoreException if something failed after the checkpoint was
     *         taken. The JVM goes on.
     */
    public static void checkpointRestore() throws CheckpointException, RestoreException {
        Attempt attempt = Checkpointer.checkpointRestore();
        if (!attempt.obstacles().isEmpty()) {
            throw GlobalContext.suppressing(new CheckpointException(), attempt.obstacles());
        }
        if (!attempt.restoreFailures().isEmpty()) {
            throw GlobalContext.suppressing(new RestoreException(), attempt.restoreFailures());
        }
    }
}
