// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.fd;

import java.util.HashMap;
import java.util.Map;
import jdk.internal.crac.Gate;
import jdk.internal.crac.NetLibrary;

import jdk.internal.crac.Served;

/**
 * Keeps a server from accepting while its checkpoint is taken, since each new connection is a descriptor that
 * nobody has decided on. The application gets a listener that nobody calls, and its clients wait in the real one.
 * The checkpoint's lock guards this.
 */
public final class HeldListeners {
    private record Held(int real, long standInInode) { }

    // By the application's descriptor.
    private static final Map<Integer, Held> HELD = new HashMap<>();

    private HeldListeners() { }

    static void hold(Iterable<Descriptor> listeners) {
        for (Descriptor d : listeners) {
            NetLibrary.load();
            int real = behind(d.fd()) == d.fd() ? putStandIn(d.fd(), d.inode()) : -1;
            if (real >= 0) {
                HELD.put(d.fd(), new Held(real, NativeDescriptors.inode(d.fd())));
            }
        }
        if (!HELD.isEmpty()) {
            restartCalls();
        }
    }

    /** A copy has been given listeners of its own. */
    public static void release(boolean isCopy) {
        if (HELD.isEmpty()) {
            return;
        }
        for (Map.Entry<Integer, Held> each : HELD.entrySet()) {
            boolean putsBack = !isCopy && behind(each.getKey()) != each.getKey();
            release(putsBack ? each.getKey() : -1, each.getValue().real);
        }
        HELD.clear();
        if (!isCopy) {
            restartCalls();
        }
    }

    /** The listener in whose place a descriptor is, here, for {@code jcrac serve} or for the cache, or else that descriptor. */
    static int behind(int fd) {
        Held held = HELD.get(fd);
        return held != null && held.standInInode == NativeDescriptors.inode(fd) ? held.real : Gate.listenerBehind(Served.listenerBehind(fd));
    }

    /** Whether a descriptor is one by which a real listener is kept. */
    static boolean owns(int fd) {
        return HELD.values().stream().anyMatch(held -> held.real == fd);
    }

    /** Returns a new descriptor of the real listener, or -1. */
    private static native int putStandIn(int fd, long inode);

    /** Closes that one. Unless the other descriptor is -1, it gets the listener back. */
    private static native void release(int fd, int real);

    private static native void restartCalls();
}
