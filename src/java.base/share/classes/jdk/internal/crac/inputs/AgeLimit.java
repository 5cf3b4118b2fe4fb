// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.inputs;

import jdk.internal.crac.CracVM;
import jdk.internal.crac.Key;
import jdk.internal.crac.Message;
import jdk.internal.crac.Protocol;

/** {@code CRaCMaxAge}. The image of a copy has what the first image had, so it expires no later. */
public final class AgeLimit {
    private static final long NEVER = Long.MAX_VALUE;

    // In seconds since 1970: of the image that is being taken, and of those that led to this JVM.
    private static volatile long next = NEVER;
    private static volatile long inherited = NEVER;

    private AgeLimit() { }

    /** Adds the limit of the next image, if it has one. */
    public static void describe(Message fields) {
        String flag = CracVM.flag("CRaCMaxAge");
        long now = System.currentTimeMillis() / 1000;
        long own = flag == null ? NEVER : now + CracVM.maxAgeSeconds();
        next = Math.min(own, inherited);
        if (next != NEVER) {
            fields.add(Key.DEFAULT_OPTION, Protocol.MAX_AGE_OPTION + (own < inherited ? flag : Math.max(next - now - 1, 1) + "s"));
        }
    }

    /** Runs in a copy. */
    public static void inherit() {
        inherited = next;
    }
}
