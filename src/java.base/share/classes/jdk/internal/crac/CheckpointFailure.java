// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

import java.io.Serial;

/**
 * A reason why no checkpoint was taken that is not a resource's or a
 * descriptor's. It is always a suppressed exception, because the
 * {@code org.crac} facade passes on nothing else.
 */
final class CheckpointFailure extends Exception {
    @Serial
    private static final long serialVersionUID = 1L;

    CheckpointFailure(String message) {
        super(message, null, false, false);
    }

    @Override
    public String toString() {
        return getMessage();
    }
}
