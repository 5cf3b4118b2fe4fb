// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

/** The JDK looks for IPv6 once, and a copy may run on a kernel without it. */
public final class Ipv6 {
    // The epoch of the last look, negated if IPv6 was missing.
    private static volatile int seen;

    private Ipv6() { }

    /** Whether this is a copy, on a host that makes no IPv6 sockets. */
    public static boolean isGone() {
        if (!Epoch.isCopy()) {
            return false;
        }
        int epoch = Epoch.current();
        if (Math.abs(seen) != epoch) {
            seen = isUnsupported() ? -epoch : epoch;
        }
        return seen < 0;
    }

    private static native boolean isUnsupported();
}
