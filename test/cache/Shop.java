// SPDX-License-Identifier: GPL-2.0-only

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import jdk.crac.management.CRaCMXBean;

/** A server that keeps each request. It answers with its greeting, whether it is a copy, and how many it has kept. */
public final class Shop {
    private static final List<String> REQUESTS = new CopyOnWriteArrayList<>();
    private static final String GREETING = System.getenv().getOrDefault("GREETING", "hello");

    private Shop() { }

    public static void main(String[] args) throws IOException, InterruptedException {
        Thread.sleep(Long.getLong("work", 0));
        if (System.getProperty("ledger") != null) {
            Path ledger = Path.of(System.getProperty("ledger"));
            Files.writeString(ledger, Files.readString(ledger) + "+");
        }
        // Only a guest starts it without a port.
        HttpServer server = HttpServer.create(args.length == 0 ? new InetSocketAddress(8080)
            : new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(args[0])), 200);
        server.createContext("/", exchange -> {
            REQUESTS.add(exchange.getRequestURI().toString());
            answer(exchange, GREETING + " " + (CRaCMXBean.getCRaCMXBean().isRestored() ? "copy" : "normal") + " " + REQUESTS.size());
        });
        server.createContext("/times", exchange ->
            answer(exchange, CRaCMXBean.getCRaCMXBean().getImageAge() + " " + CRaCMXBean.getCRaCMXBean().getRestoreDuration()));
        server.createContext("/crash", _ -> Runtime.getRuntime().halt(70));
        server.start();
    }

    private static void answer(HttpExchange exchange, String text) throws IOException {
        try (exchange) {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(text.getBytes(StandardCharsets.UTF_8));
        }
    }
}
