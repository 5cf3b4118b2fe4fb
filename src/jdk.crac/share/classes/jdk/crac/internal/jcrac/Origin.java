// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.internal.jcrac;

import java.io.IOException;
import java.net.ConnectException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * Where a server is.
 *
 * @param scheme    http, https, or tcp for a server that only has to accept
 * @param authority the host and the port, as they were typed
 */
record Origin(String scheme, String authority, String host, int port, List<InetAddress> addresses) {
    /** The port may be null. */
    static Origin of(String scheme, String authority, String host, String port) throws UnknownHostException {
        String kind = scheme == null ? "http" : scheme.toLowerCase(Locale.ROOT);
        int number = switch (kind) {
            case String _ when port != null -> Integer.parseInt(port);
            case "http" -> 80;
            case "https" -> 443;
            default -> 0;
        };
        return new Origin(kind, authority, host, number, Stream.of(InetAddress.getAllByName(host)).map(Origin::asDestination).toList());
    }

    /** As the kernel has it. Java would connect to the address of the host's name. */
    private static InetAddress asDestination(InetAddress address) {
        if (!address.isAnyLocalAddress()) {
            return address;
        }
        return InetAddress.ofLiteral(address instanceof Inet6Address ? "::1" : "127.0.0.1");
    }

    boolean isHttp() {
        return !scheme.equals("tcp");
    }

    /** Connects to the first address that accepts on a port, which is another one for a copy that was moved. */
    Socket connect(int actualPort, Duration patience) throws IOException {
        IOException first = null;
        for (InetAddress address : addresses) {
            Socket socket = new Socket(Proxy.NO_PROXY);
            try {
                socket.connect(new InetSocketAddress(address, actualPort), (int) patience.toMillis());
                // A client that keeps asking a closed port on its own host ends up connected to itself.
                if (socket.getLocalSocketAddress().equals(socket.getRemoteSocketAddress())) {
                    socket.setSoLinger(true, 0);
                    throw new ConnectException("Connection refused");
                }
                socket.setTcpNoDelay(true);
                return socket;
            } catch (IOException e) {
                socket.close();
                first = first == null ? e : first;
            }
        }
        throw first;
    }

    @Override
    public String toString() {
        return scheme + "://" + authority;
    }
}
