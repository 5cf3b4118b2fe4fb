// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.internal.jcrac;

import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** One client of a server, with its own headers. It has at most one connection. */
final class Visitor implements AutoCloseable {
    /** Code that was compiled for one kind of client is thrown away when another comes. The first does not keep alive. */
    private static final List<List<Map.Entry<String, String>>> HABITS = List.of(
        List.of(Map.entry("User-Agent", "jcrac"), Map.entry("Accept", "*/*"), Map.entry("Connection", "close")),
        List.of(Map.entry("User-Agent", "jcrac"), Map.entry("Accept", "*/*")),
        List.of(Map.entry("user-agent", "jcrac/1.0"), Map.entry("accept-encoding", "gzip"), Map.entry("accept", "*/*")),
        List.of(Map.entry("Connection", "keep-alive"), Map.entry("User-Agent", "Mozilla/5.0 (X11; Linux) jcrac"),
                Map.entry("Accept", "application/json, text/plain, */*"), Map.entry("Accept-Encoding", "gzip, deflate, br"),
                Map.entry("Accept-Language", "en-US,en;q=0.9"), Map.entry("Cookie", "jcrac=1")));
    static final int KINDS = HABITS.size();

    /** No connection was accepted, so nothing was sent. */
    static final class NotAccepted extends Failure {
        private static final long serialVersionUID = 1L;

        NotAccepted(Request request, IOException cause) {
            super(request.toString(), cause);
        }
    }

    private final int kind;
    private final Map<Integer, Integer> movedPorts;
    private Connection connection;
    private Origin connectedTo;

    Visitor(int kind, Map<Integer, Integer> movedPorts) {
        this.kind = kind;
        this.movedPorts = movedPorts;
    }

    /** Returns the status, which is 200 for a server that only has to accept. */
    int ask(Request request, Duration patience) throws Failure {
        try {
            if (connection != null && connectedTo.equals(request.origin())) {
                try {
                    return exchange(request, patience);
                } catch (IOException e) {
                    // A server may close a connection between requests, without a word.
                    if (connection.hasAnswerBegun() || e instanceof SocketTimeoutException) {
                        throw e;
                    }
                }
            }
            close();
            connect(request, patience);
            if (!request.origin().isHttp()) {
                close();
                return 200;
            }
            return exchange(request, patience);
        } catch (IOException e) {
            close();
            throw new Failure(request.toString(), e);
        }
    }

    private void connect(Request request, Duration patience) throws IOException, NotAccepted {
        Origin origin = request.origin();
        Socket socket;
        try {
            socket = origin.connect(movedPorts.getOrDefault(origin.port(), origin.port()), patience);
        } catch (IOException e) {
            throw new NotAccepted(request, e);
        }
        connection = new Connection(origin.scheme().equals("https") ? Tls.over(socket, origin) : socket);
        connectedTo = origin;
    }

    private int exchange(Request request, Duration patience) throws IOException {
        int status = connection.exchange(request.format(HABITS.get(kind)), request.isHead(), patience);
        if (kind == 0 || !connection.isReusable()) {
            close();
        }
        return status;
    }

    @Override
    public void close() {
        if (connection != null) {
            connection.close();
            connection = null;
        }
    }
}
