// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

import jdk.internal.loader.BootLoader;

/** The native code for served copies and held listeners. A JVM that has neither never loads it. */
public final class NetLibrary {
    static {
        BootLoader.loadLibrary(Protocol.NET_LIBRARY);
    }

    private NetLibrary() { }

    public static void load() { }
}
