// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.management;

import java.lang.management.PlatformManagedObject;

import com.sun.management.internal.CRaCMXBeanImpl;
import jdk.crac.CheckpointException;
import jdk.crac.RestoreException;

/**
 * The platform MXBean for checkpoints and restores. Its object name is
 * {@code jdk.management:type=CRaC}.
 *
 * @since 25
 */
public interface CRaCMXBean extends PlatformManagedObject {
    /** {@return this JVM's instance} */
    static CRaCMXBean getCRaCMXBean() {
        return CRaCMXBeanImpl.INSTANCE;
    }

    /**
     * {@return the time at which the latest restore command began, in
     * milliseconds since the epoch, or -1 if this JVM was not restored}
     */
    long getRestoreTime();

    /**
     * {@return the milliseconds since the latest restore command began, or -1
     * if this JVM was not restored}
     */
    long getUptimeSinceRestore();

    /** {@return whether this JVM was restored from an image} */
    boolean isRestored();

    /**
     * {@return the milliseconds since the checkpoint of this JVM's image, or -1
     * if this JVM was not restored, or its callbacks have not ended}
     */
    long getImageAge();

    /**
     * {@return the milliseconds from the latest restore command to the end of
     * its callbacks, or -1 if this JVM was not restored, or those have not ended}
     */
    long getRestoreDuration();

    /**
     * Takes a checkpoint, as {@link jdk.crac.Core#checkpointRestore()} does.
     *
     * @throws CheckpointException if no checkpoint was taken
     * @throws RestoreException if something failed after it was taken
     */
    void checkpointRestore() throws CheckpointException, RestoreException;
}
