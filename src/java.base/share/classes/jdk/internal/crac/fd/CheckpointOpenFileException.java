// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.fd;

import java.io.Serial;

/** A file, directory or device is in the way. */
final class CheckpointOpenFileException extends DescriptorException {
    @Serial
    private static final long serialVersionUID = 1L;

    CheckpointOpenFileException(String message, Throwable origin) {
        super(message, origin);
    }
}
