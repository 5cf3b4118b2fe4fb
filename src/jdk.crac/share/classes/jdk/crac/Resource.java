// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac;

/**
 * Something that must act before a checkpoint and after a restore, typically
 * to close what cannot be saved and to open it again.
 *
 * <p>Both methods run on the thread that requested the checkpoint, while the
 * application's other threads go on running.
 *
 * @since 25
 */
public interface Resource {
    /**
     * Prepares for a checkpoint.
     *
     * @param context the context that this resource is registered with
     * @throws Exception to refuse the checkpoint; the other resources are still notified
     */
    void beforeCheckpoint(Context<? extends Resource> context) throws Exception;

    /**
     * Resumes after a restore. It follows every call of
     * {@link #beforeCheckpoint}, also one that threw, and also when the
     * checkpoint failed or the original JVM was kept running.
     *
     * @param context the context that this resource is registered with
     * @throws Exception to report a failure; the other resources are still notified
     */
    void afterRestore(Context<? extends Resource> context) throws Exception;
}
