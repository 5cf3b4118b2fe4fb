// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac;

import java.io.Serial;

/**
 * Thrown when no checkpoint was taken. The reasons are its
 * {@linkplain #getSuppressed() suppressed exceptions}.
 *
 * @since 25
 */
public class CheckpointException extends Exception {
    @Serial
    private static final long serialVersionUID = 1L;

    /** Creates an exception with no reasons yet. */
    public CheckpointException() { }
}
