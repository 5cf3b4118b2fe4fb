// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.fd;

import java.io.Serial;

/** A descriptor that is neither a file nor a socket is in the way. */
final class CheckpointOpenResourceException extends DescriptorException {
    @Serial
    private static final long serialVersionUID = 1L;

    CheckpointOpenResourceException(String message, Throwable origin) {
        super(message, origin);
    }
}
