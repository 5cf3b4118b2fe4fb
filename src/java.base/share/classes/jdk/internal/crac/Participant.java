// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

/**
 * A part of the JDK that acts around a checkpoint. Participants run after the
 * application's resources at a checkpoint, and before them at a restore.
 *
 * <p>Code in {@code afterRestore} is on the critical path of a restore, and
 * usually runs there for the first time. It avoids lambdas, streams and
 * whatever else loads or spins classes.
 *
 * @see Checkpointer#register
 */
public interface Participant {
    /** Prepares for the checkpoint. An exception refuses it. */
    default void beforeCheckpoint(Attempt attempt) throws Exception { }

    /** Runs after every {@code beforeCheckpoint}, also when the checkpoint failed. */
    default void afterRestore(Attempt attempt) throws Exception { }
}
