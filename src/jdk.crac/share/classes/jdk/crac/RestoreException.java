// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac;

import java.io.Serial;

/**
 * Thrown when a checkpoint was taken and something failed afterwards. The
 * failures are its {@linkplain #getSuppressed() suppressed exceptions}.
 *
 * @since 25
 */
public class RestoreException extends Exception {
    @Serial
    private static final long serialVersionUID = 1L;

    /** Creates an exception with no failures yet. */
    public RestoreException() { }
}
