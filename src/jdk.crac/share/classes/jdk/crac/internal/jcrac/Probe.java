// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.internal.jcrac;

import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.URL;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A URL that build asks: {@code http://HOST[:PORT][/PATH]}, or {@code tcp://HOST:PORT} for a server that only has to accept. */
final class Probe {
    private static final Pattern PARTS = Pattern.compile(
        "(?s)(?:(?<scheme>[^/]*)://)?(?<authority>(?<host>\\[[^]]*]|[^/?#:@]+)(?::(?<port>\\d{1,5}))?)(?<target>[/?][^#]*)?(?:#.*)?");
    /** A stream of events never ends. */
    private static final Duration BODY_PATIENCE = Duration.ofSeconds(2);

    private static final int FIRST_CLIENT_PORT = firstClientPort();

    private final String url;
    private final boolean isHttp;
    private final String authority;
    private final String target;
    private final int port;
    private final List<InetAddress> addresses;
    /** The one that accepted last. */
    private InetAddress accepting;

    Probe(String url) throws Failure {
        this.url = url;
        isHttp = !url.contains("://") || url.regionMatches(true, 0, "http://", 0, "http://".length());
        if (!isHttp && !url.regionMatches(true, 0, "tcp://", 0, "tcp://".length())) {
            throw new Failure.Usage(url + " is neither http:// nor tcp://; for another protocol, give tcp://HOST:PORT and a --warm command");
        }
        Matcher parts = PARTS.matcher(url);
        port = parts.matches() ? portOf(parts.group("port")) : 0;
        if (port < 1 || port > 0xFFFF) {
            throw new Failure.Usage(url + " needs a host and a port from 1 to 65535, and no user");
        }
        authority = parts.group("authority");
        target = escapeTarget(parts.group("target") == null ? "/" : parts.group("target"));
        try {
            addresses = Stream.of(InetAddress.getAllByName(parts.group("host"))).map(Probe::asDestination).toList();
        } catch (UnknownHostException e) {
            throw new Failure.Usage("cannot find the host of " + url + ": " + e.getMessage());
        }
    }

    /** As the kernel has it. Java would connect to the address of the host's name. */
    private static InetAddress asDestination(InetAddress address) {
        if (!address.isAnyLocalAddress()) {
            return address;
        }
        return InetAddress.ofLiteral(address instanceof Inet6Address ? "::1" : "127.0.0.1");
    }

    private static int firstClientPort() {
        try {
            return Integer.parseInt(Files.readAllLines(Path.of("/proc/sys/net/ipv4/ip_local_port_range")).getFirst().split("\\s")[0]);
        } catch (IOException e) {
            return 0;
        }
    }

    private int portOf(String digits) {
        if (digits != null) {
            return Integer.parseInt(digits);
        }
        return isHttp ? 80 : 0;
    }

    /** What the user has escaped stays as it is. */
    private static String escapeTarget(String typed) {
        return (typed.startsWith("/") ? "" : "/") + Bytes.escape(typed, c -> c > ' ' && c <= '~');
    }

    int port() {
        return port;
    }

    boolean isHttp() {
        return isHttp;
    }

    @Override
    public String toString() {
        return url;
    }

    /** Returns if anything accepts a connection there. */
    void connect(Duration patience) throws Failure {
        IOException last = null;
        for (InetAddress address : addresses) {
            try (Socket socket = new Socket(Proxy.NO_PROXY)) {
                socket.connect(new InetSocketAddress(address, port), (int) patience.toMillis());
                // A client that keeps asking a closed port on its own host ends up connected to itself.
                if (socket.getLocalSocketAddress().equals(socket.getRemoteSocketAddress())) {
                    socket.setSoLinger(true, 0);
                    throw new ConnectException("Connection refused");
                }
                accepting = address;
                return;
            } catch (IOException e) {
                last = e;
            }
        }
        accepting = null;
        throw new Failure(url, last);
    }

    /**
     * Asks once, on a new connection, and reads the whole answer. It counts if it is a success, a redirection, or a
     * demand for credentials.
     */
    void ask(Duration patience) throws Failure {
        // A connection without a request upsets simple servers. But only connect can undo one that has met itself.
        if (!isHttp || (accepting == null && port >= FIRST_CLIENT_PORT)) {
            connect(patience);
        }
        if (!isHttp) {
            return;
        }
        int status = get(patience);
        if (status < 0) {
            throw new Failure(url + " gave no HTTP answer");
        }
        if (status >= 400 && status != 401 && status != 403) {
            throw new Failure(url + " answered with status " + status);
        }
    }

    private int get(Duration patience) throws Failure {
        IOException last = null;
        for (InetAddress address : accepting != null ? List.of(accepting) : addresses) {
            try {
                int status = get(address, patience);
                accepting = address;
                return status;
            } catch (IOException e) {
                last = e;
            }
        }
        accepting = null;
        throw new Failure(url, last);
    }

    private int get(InetAddress address, Duration patience) throws SocketException, SocketTimeoutException {
        try {
            // A URI would refuse characters that servers accept.
            @SuppressWarnings("deprecation")
            URL resource = new URL("http", address.getHostAddress(), port, target);
            HttpURLConnection connection = (HttpURLConnection) resource.openConnection(Proxy.NO_PROXY);
            connection.setConnectTimeout((int) patience.toMillis());
            connection.setReadTimeout((int) patience.toMillis());
            connection.setInstanceFollowRedirects(false);
            connection.setRequestProperty("Host", authority);
            connection.setRequestProperty("User-Agent", "jcrac");
            connection.setRequestProperty("Accept", "*/*");
            int status = connection.getResponseCode();
            drain(status < 400 ? connection.getInputStream() : connection.getErrorStream());
            return status;
        } catch (SocketException | SocketTimeoutException e) {
            throw e;
        } catch (IOException e) {
            return -1;
        }
    }

    /** An interrupt closes the socket on which a virtual thread waits. */
    private static void drain(InputStream body) {
        if (body == null) {
            return;
        }
        Thread reader = Thread.startVirtualThread(() -> {
            try (body) {
                byte[] bytes = new byte[16 << 10];
                while (body.read(bytes) >= 0 && !Thread.currentThread().isInterrupted()) { }
            } catch (IOException e) {
                // Only the status counts.
            }
        });
        try {
            reader.join(BODY_PATIENCE);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        reader.interrupt();
    }
}
