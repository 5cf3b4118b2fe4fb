// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.fd;

import java.io.Serial;

/** A problem with a descriptor. The stack that found it says nothing, so it has none. */
abstract class DescriptorException extends Exception {
    @Serial
    private static final long serialVersionUID = 1L;

    /** @param origin the stack that opened the descriptor, or null */
    DescriptorException(String message, Throwable origin) {
        super(message, origin, false, false);
    }
}
