// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.fd;

import java.io.Serial;

/** A selector has keys for channels that are in the way. */
final class BusySelectorException extends DescriptorException {
    @Serial
    private static final long serialVersionUID = 1L;

    BusySelectorException(String message, Throwable origin) {
        super(message, origin);
    }
}
