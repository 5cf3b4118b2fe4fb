// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.fd;

import java.io.FileDescriptor;
import java.net.InetSocketAddress;
import java.net.SocketAddress;

import jdk.internal.crac.CracVM;
import jdk.internal.crac.Epoch;

/** A socket remembers where it was bound, and {@code CRaCListen} or a restore may have put it elsewhere. */
public final class MovedSockets {
    private static final boolean MOVED_AT_START = CracVM.flag("CRaCListen") != null;

    private MovedSockets() { }

    /** Whether that can be so in this JVM. */
    public static boolean arePossible() {
        return Epoch.isCopy() || MOVED_AT_START;
    }

    /** Where it is bound now. The caller keeps an open descriptor from being closed. */
    @SuppressWarnings("unchecked")
    public static <T extends SocketAddress> T localAddress(FileDescriptor fd, boolean open, T known) {
        if (!arePossible() || !open || !(known instanceof InetSocketAddress old)) {
            return known;
        }
        InetSocketAddress now = Endpoints.address(NativeDescriptors.address(Owners.number(fd), false));
        boolean isSame = now == null || now.getPort() == old.getPort() && (now.getAddress().equals(old.getAddress())
            || now.getAddress().isAnyLocalAddress() && old.getAddress().isAnyLocalAddress());
        return isSame ? known : (T) now;
    }
}
