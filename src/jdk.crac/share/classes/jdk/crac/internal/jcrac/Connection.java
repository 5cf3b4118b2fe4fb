// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.internal.jcrac;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ProtocolException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * One connection of HTTP/1.1. The JDK's clients do not let their caller choose the connection or its port, do not
 * tell a refused connection from a lost request, and turn down URLs that servers accept.
 */
final class Connection implements AutoCloseable {
    /** A stream of events never ends. */
    private static final Duration BODY_PATIENCE = Duration.ofSeconds(2);
    private static final int MAX_LINE = 1 << 16;
    private static final int SWITCHING_PROTOCOLS = 101;

    private final Socket socket;
    private final InputStream in;
    private final byte[] buffer = new byte[16 << 10];
    private Stopwatch bodyTime;
    private boolean isReusable;
    private boolean hasAnswerBegun;

    Connection(Socket socket) throws IOException {
        this.socket = socket;
        in = new BufferedInputStream(socket.getInputStream());
    }

    /** Whether the last answer has been read to its end, and the server expects another request. */
    boolean isReusable() {
        return isReusable;
    }

    boolean hasAnswerBegun() {
        return hasAnswerBegun;
    }

    /** Sends a request, reads the answer, and returns its status. */
    int exchange(String request, boolean isHead, Duration patience) throws IOException {
        isReusable = false;
        hasAnswerBegun = false;
        socket.setSoTimeout((int) patience.toMillis());
        socket.getOutputStream().write(request.getBytes(StandardCharsets.ISO_8859_1));
        while (true) {
            String first = readLine();
            hasAnswerBegun = true;
            if (!first.matches("(?s)HTTP/1\\.[01] \\d{3}( .*)?")) {
                throw new ProtocolException("no HTTP answer");
            }
            int status = Integer.parseInt(first.split(" ")[1]);
            Map<String, String> headers = readHeaders();
            if (status == SWITCHING_PROTOCOLS) {
                return status;
            } else if (status >= 200) {
                boolean isWhole = isHead || status == 204 || status == 304 || readBody(headers);
                isReusable = isWhole && first.startsWith("HTTP/1.1") && !headers.getOrDefault("connection", "").contains("close");
                return status;
            }
        }
    }

    private Map<String, String> readHeaders() throws IOException {
        Map<String, String> headers = new TreeMap<>();
        for (String line; !(line = readLine().toLowerCase(Locale.ROOT)).isEmpty(); ) {
            String[] parts = line.split(":", 2);
            headers.put(parts[0].trim(), parts.length > 1 ? parts[1].trim() : "");
        }
        return headers;
    }

    /** Returns whether it has ended without ending the connection. One that breaks off is an error. */
    private boolean readBody(Map<String, String> headers) throws IOException {
        if (headers.getOrDefault("content-type", "").startsWith("text/event-stream")) {
            return false;
        }
        socket.setSoTimeout((int) BODY_PATIENCE.toMillis());
        bodyTime = new Stopwatch();
        try {
            if (headers.getOrDefault("transfer-encoding", "").endsWith("chunked")) {
                skipChunks();
                return true;
            } else if (headers.containsKey("content-length")) {
                skip(Long.parseLong(headers.get("content-length")));
                return true;
            }
            while (in.read(buffer) >= 0 && !bodyTime.hasPassed(BODY_PATIENCE)) { }
            return false;
        } catch (SocketTimeoutException e) {
            return false;
        } catch (NumberFormatException e) {
            throw new ProtocolException("an answer with a malformed length");
        }
    }

    private void skipChunks() throws IOException {
        for (long size; (size = Long.parseLong(readLine().split(";", 2)[0].trim(), 16)) > 0; readLine()) {
            skip(size);
        }
        readHeaders();
    }

    private void skip(long length) throws IOException {
        for (long left = length; left > 0; ) {
            int count = in.read(buffer, 0, (int) Math.min(left, buffer.length));
            if (count < 0) {
                throw new EOFException("the answer broke off");
            } else if (bodyTime.hasPassed(BODY_PATIENCE)) {
                throw new SocketTimeoutException();
            }
            left -= count;
        }
    }

    private String readLine() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int c; (c = in.read()) != '\n'; line.append((char) c)) {
            if (c < 0) {
                throw new EOFException("the connection was closed before the answer had come");
            } else if (line.length() == MAX_LINE) {
                throw new ProtocolException("no HTTP answer");
            }
        }
        return line.toString().trim();
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException e) {
            // Only the answers count.
        }
    }
}
