// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.fd;

import java.io.Serial;

/** A mistake in the policy file. */
final class PolicyException extends DescriptorException {
    @Serial
    private static final long serialVersionUID = 1L;

    PolicyException(String place, String cause) {
        super(place + ": " + cause, null);
    }
}
