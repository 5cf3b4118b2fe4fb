// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.internal;

import jdk.crac.CheckpointException;
import jdk.crac.Core;
import jdk.crac.RestoreException;

/** What {@code jcrac doctor} checkpoints and restores. */
final class Trial {
    private Trial() { }

    public static void main(String[] args) {
        try {
            Core.checkpointRestore();
        } catch (CheckpointException | RestoreException e) {
            for (Throwable cause : e.getSuppressed()) {
                System.err.println(cause.getMessage());
            }
            System.exit(1);
        }
    }
}
