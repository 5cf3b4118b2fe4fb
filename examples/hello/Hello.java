// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;

import com.sun.net.httpserver.HttpServer;
import jdk.crac.Context;
import jdk.crac.Core;
import jdk.crac.Resource;
import jdk.crac.management.CRaCMXBean;

/**
 * A tiny server that says how long its start took. Start it twice:
 * {@code java -XX:CRaCCache=cache Hello.java [PORT]}. Your own server needs none of the code that prints.
 */
public final class Hello implements Resource {
    private static final CRaCMXBean CRAC = CRaCMXBean.getCRaCMXBean();
    private static Hello registered;

    private final String url;

    private Hello(int port) {
        url = "http://localhost:" + port + "/";
    }

    public static void main(String[] args) throws IOException {
        int port = args.length > 0 ? Integer.parseInt(args[0]) : 8080;
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(200, 0);
                exchange.getResponseBody().write("Hello\n".getBytes(StandardCharsets.UTF_8));
            }
        });
        server.start();
        registered = new Hello(port);
        Core.getGlobalContext().register(registered);
        registered.report("Started", ManagementFactory.getRuntimeMXBean().getUptime());
    }

    private void report(String how, long millis) {
        System.out.println(how + " in " + millis + " ms: " + url);
    }

    @Override
    public void beforeCheckpoint(Context<? extends Resource> context) { }

    @Override
    public void afterRestore(Context<? extends Resource> context) {
        if (CRAC.isRestored()) {
            report("Restored", System.currentTimeMillis() - CRAC.getRestoreTime());
        }
    }
}
