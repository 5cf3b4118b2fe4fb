// SPDX-License-Identifier: GPL-2.0-only

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import com.sun.net.httpserver.HttpServer;

/** Lets a test give orders to a program that knows nothing of checkpoints. The words of an order are those of a URL's path. */
final class Desk {
    interface Clerk {
        Object answer(String[] words) throws Exception;
    }

    private Desk() { }

    static void serve(Clerk clerk) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.getInteger("port")), 0);
        server.createContext("/", exchange -> {
            String path = exchange.getRequestURI().getPath().substring(1);
            try (exchange) {
                String text;
                int status = 200;
                try {
                    text = path.isEmpty() ? "ready" : String.valueOf(clerk.answer(path.split("/")));
                } catch (Exception e) {
                    text = e.toString();
                    status = 500;
                }
                exchange.sendResponseHeaders(status, 0);
                exchange.getResponseBody().write(text.getBytes(StandardCharsets.UTF_8));
            }
        });
        server.start();
    }

    /** So many results, with spaces between them. */
    static String repeat(int count, Callable<Object> source) throws Exception {
        Stream.Builder<String> results = Stream.builder();
        for (int i = 0; i < count; i++) {
            results.add(String.valueOf(source.call()));
        }
        return results.build().collect(Collectors.joining(" "));
    }
}
