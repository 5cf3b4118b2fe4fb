// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.fd;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.Arrays;

/**
 * The two ends of a socket. An end that is missing, unnamed or of the other
 * family is null.
 *
 * @param listening whether it waits for peers; a bound, unconnected UDP socket does
 */
record Endpoints(Family family, boolean listening, InetSocketAddress local, InetSocketAddress remote,
                 String localPath, String remotePath) {
    enum Family { IP, UNIX, OTHER }

    static final int FIRST_EPHEMERAL_PORT = 32768;

    static Endpoints of(int fd, int traits) {
        boolean listening = (traits & NativeDescriptors.LISTENING) != 0;
        byte[] local = NativeDescriptors.address(fd, false);
        byte[] remote = NativeDescriptors.address(fd, true);
        if ((traits & NativeDescriptors.UNIX) != 0) {
            return new Endpoints(Family.UNIX, listening, null, null, path(local), path(remote));
        } else if ((traits & NativeDescriptors.INET) == 0) {
            return new Endpoints(Family.OTHER, listening, null, null, null, null);
        }
        InetSocketAddress here = address(local);
        InetSocketAddress there = address(remote);
        listening |= (traits & NativeDescriptors.UDP) != 0 && here != null && there == null;
        return new Endpoints(Family.IP, listening, here, there, null, null);
    }

    static InetSocketAddress address(byte[] end) {
        int port = end == null || end.length < 2 ? 0 : (end[0] & 0xff) << 8 | end[1] & 0xff;
        try {
            return port == 0 ? null
                : new InetSocketAddress(InetAddress.getByAddress(Arrays.copyOfRange(end, 2, end.length)), port);
        } catch (UnknownHostException e) {
            // The number went to another kind of socket while it was inspected.
            return null;
        }
    }

    private static String path(byte[] name) {
        if (name == null || name.length == 0) {
            return null;
        }
        String text = NativeDescriptors.decode(name);
        return name[0] == 0 ? text.replace('\0', '@') : text;
    }

    /** Whether it carries IPv4. A socket on the IPv6 wildcard address carries both versions. */
    boolean isIPv4() {
        return family == Family.IP && (!isIPv6() || local == null || local.getAddress().isAnyLocalAddress());
    }

    boolean isIPv6() {
        return family == Family.IP && (local == null || local.getAddress() instanceof Inet6Address);
    }

    /** Where it listens or leads, to follow the word "socket". */
    String describe() {
        String here = family == Family.IP ? text(local) : localPath;
        String there = family == Family.IP ? text(remote) : remotePath;
        if (listening) {
            return " listening on " + here;
        }
        return (here == null ? "" : " at " + here) + (there == null ? "" : " connected to " + there);
    }

    private static String text(InetSocketAddress end) {
        if (end == null) {
            return null;
        }
        InetAddress address = end.getAddress();
        String host = address.isAnyLocalAddress() ? "*"
            : address instanceof Inet6Address ? "[" + address.getHostAddress() + "]" : address.getHostAddress();
        return host + ":" + end.getPort();
    }
}
