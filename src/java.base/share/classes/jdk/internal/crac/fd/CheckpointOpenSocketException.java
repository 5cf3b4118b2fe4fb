// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.fd;

import java.io.Serial;

/** A socket is in the way. */
final class CheckpointOpenSocketException extends DescriptorException {
    @Serial
    private static final long serialVersionUID = 1L;

    CheckpointOpenSocketException(String message, Throwable origin) {
        super(message, origin);
    }
}
