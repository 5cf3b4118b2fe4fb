// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary The JDK's idle HTTP connections are closed without a rule, unless an error rule names them
 * @modules java.net.http jdk.httpserver
 * @library /test/lib
 * @run driver HttpKeepAliveTest
 */

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;

import com.sun.net.httpserver.HttpServer;
import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class HttpKeepAliveTest {
    public static void main(String[] args) throws Exception {
        HttpServer http1 = HttpServer.create(new InetSocketAddress(Fixtures.LOOPBACK, 0), 0, "/", exchange -> {
            exchange.sendResponseHeaders(200, 1);
            exchange.getResponseBody().write('!');
            exchange.close();
        });
        http1.start();
        int port = http1.getAddress().getPort();
        try (ServerSocket http2 = new ServerSocket(0, 1, Fixtures.LOOPBACK)) {
            Thread.ofPlatform().daemon().start(() -> serveHttp2(http2));
            try (Jvm app = Launch.checkpointTo("image")
                                 .options(Fixtures.policy("policy", "type: socket\naction: error"),
                                          "-Dhttp.keepAlive.time.server=600", "-Djdk.httpclient.keepalive.timeout=600")
                                 .main(App.class, "" + port, "" + http2.getLocalPort()).start()) {
                app.await(Console.READY);
                Check.equal("! HTTP_1_1 HTTP_2", app.ask("fetch"));
                Check.contains(app.refusedCheckpoint(), "java.net.Socket", "SocketChannelImpl",
                               "connected to 127.0.0.1:" + port, "connected to 127.0.0.1:" + http2.getLocalPort());

                Fixtures.policy("policy", "");
                app.checkpoint();
            }
            try (Jvm copy = Launch.restoreFrom("image").start()) {
                Check.equal("! HTTP_1_1 HTTP_2", copy.ask("fetch"));
            }
        } finally {
            http1.stop(0);
        }
    }

    /** Answers the first request of each connection by an upgrade, and leaves the connection open. */
    static void serveHttp2(ServerSocket listener) {
        String settings = "000000040000000000";
        String status200OnStream1 = "00000101050000000188";
        try {
            while (true) {
                Socket client = Fixtures.hold(listener.accept());
                new BufferedReader(new InputStreamReader(client.getInputStream(), StandardCharsets.US_ASCII))
                    .lines().anyMatch(String::isEmpty);
                OutputStream out = client.getOutputStream();
                out.write("HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: h2c\r\n\r\n"
                          .getBytes(StandardCharsets.US_ASCII));
                out.write(HexFormat.of().parseHex(settings + status200OnStream1));
            }
        } catch (IOException e) {
            System.out.println("The HTTP/2 server ends: " + e);
        }
    }

    public static class App {
        public static void main(String[] args) throws Exception {
            URI http1 = URI.create("http://127.0.0.1:" + args[0] + "/");
            URI http2 = URI.create("http://127.0.0.1:" + args[1] + "/");
            HttpClient client = HttpClient.newHttpClient();
            Console.serve(_ -> {
                try (InputStream body = http1.toURL().openStream()) {
                    return (char) body.read() + " " + fetch(client, http1) + " " + fetch(client, http2);
                }
            });
        }

        static HttpClient.Version fetch(HttpClient client, URI uri) throws Exception {
            return client.send(HttpRequest.newBuilder(uri).build(), HttpResponse.BodyHandlers.ofString()).version();
        }
    }
}
