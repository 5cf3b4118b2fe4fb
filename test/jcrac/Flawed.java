// SPDX-License-Identifier: GPL-2.0-only

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;

import javax.net.ssl.SSLContext;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;

/** A server with the flaw that its second argument names. It prints each request on one line. */
public final class Flawed {
    private static final long ORIGINAL = ProcessHandle.current().pid();
    private static final AtomicInteger ANSWERS_OF_COPY = new AtomicInteger();
    private static final List<Object> HELD = new ArrayList<>();

    private Flawed() { }

    public static void main(String[] args) throws Exception {
        String flaw = args[1];
        InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(args[0]));
        HttpServer server = flaw.equals("https") ? HttpsServer.create(address, 0) : HttpServer.create(address, 0);
        if (server instanceof HttpsServer secure) {
            secure.setHttpsConfigurator(new HttpsConfigurator(SSLContext.getDefault()));
        }
        if (flaw.equals("identity")) {
            HELD.add(UUID.randomUUID());
        }
        server.createContext("/", exchange -> {
            try (exchange) {
                print(exchange);
                exchange.sendResponseHeaders(status(flaw, exchange), -1);
            }
        });
        server.start();
        if (flaw.equals("input")) {
            System.in.transferTo(OutputStream.nullOutputStream());
            System.exit(3);
        }
    }

    private static void print(HttpExchange exchange) throws IOException {
        try (InputStream body = exchange.getRequestBody()) {
            var headers = exchange.getRequestHeaders();
            String line = String.join("|", "REQUEST", ProcessHandle.current().pid() == ORIGINAL ? "original" : "copy",
                exchange.getRequestMethod(), exchange.getRequestURI().toString(), headers.getFirst("Authorization"), headers.getFirst("User-Agent"),
                "" + exchange.getRemoteAddress().getPort(), new String(body.readAllBytes(), StandardCharsets.UTF_8));
            System.out.write((line.replace("\r", "\\r").replace("\n", "\\n") + "\n").getBytes(StandardCharsets.UTF_8));
        }
    }

    private static int status(String flaw, HttpExchange exchange) throws IOException {
        if (exchange.getRequestURI().getPath().equals("/missing")) {
            return 404;
        }
        if (ProcessHandle.current().pid() == ORIGINAL) {
            return 200;
        }
        int answers = ANSWERS_OF_COPY.incrementAndGet();
        if (flaw.equals("writes")) {
            Files.writeString(Path.of("visits"), "x", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        }
        return switch (flaw) {
            case "at first" -> answers <= 3 ? 500 : 200;
            case "later on" -> answers == 9 ? 204 : 200;
            case "second" -> exchange.getRequestHeaders().getFirst("Host").endsWith(":" + exchange.getLocalAddress().getPort()) ? 200 : 409;
            default -> 200;
        };
    }
}
