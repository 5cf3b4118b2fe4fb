// SPDX-License-Identifier: GPL-2.0-only

import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

import com.sun.net.httpserver.HttpServer;

/** A server that knows nothing of checkpoints. It answers /hello with its second argument, and its limits. */
public final class Greeter {
    private static final List<Object> HELD = new ArrayList<>();

    private Greeter() { }

    public static void main(String[] args) throws IOException {
        RandomAccessFile data = System.getProperty("data") == null ? null : new RandomAccessFile(System.getProperty("data"), "rw");
        if (Boolean.getBoolean("child")) {
            HELD.add(new ProcessBuilder("cat").start());
        }
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(args[0])), 0);
        server.createContext("/hello", exchange -> {
            try (exchange) {
                if (data != null) {
                    data.write(1);
                }
                exchange.sendResponseHeaders(200, 0);
                String text = args[1] + "|" + (Runtime.getRuntime().maxMemory() >> 20) + "|" + System.getenv("JDK_CRAC_BUILD");
                exchange.getResponseBody().write(text.getBytes(StandardCharsets.UTF_8));
            }
        });
        server.start();
        System.out.println("LISTENING " + ProcessHandle.current().pid());
    }
}
