// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.internal.jcrac;

import java.util.Locale;

/** The layers of an export, from the one that changes least often. */
enum Layer {
    /** The JDK, and what it needs of the system. */
    RUNTIME,
    /** The jars and native libraries that others have released. */
    DEPENDENCIES,
    APPLICATION,
    IMAGE;

    String directoryName() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Root owns the others, so that their digests do not depend on who exports. */
    boolean isTheUsers() {
        return this == APPLICATION || this == IMAGE;
    }
}
