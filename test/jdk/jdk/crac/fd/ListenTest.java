// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary CRaCListen moves and shares listeners, held or bound again, and a copy without its port ends
 * @library /test/lib
 * @run driver ListenTest
 */

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.AsynchronousServerSocketChannel;
import java.nio.channels.ServerSocketChannel;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;

import jdk.test.lib.crac.Callbacks;
import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class ListenTest {
    static final int PORT = Fixtures.freePort();

    public static void main(String[] args) throws Exception {
        for (String kind : List.of("socket", "channel", "asynchronous", "rebound")) {
            Launch.checkpointTo(kind).options("-XX:CRaCResources=auto").main(Server.class, kind, "" + PORT).checkpoint();
            moves(kind);
            shares(kind);
        }
        aSecondImageKnowsThePortThatWasAskedFor();
        badEntries();
        strictImages();
    }

    static Launch copy(String image, Object target) {
        return Launch.restoreFrom(image).options("-XX:CRaCListen=" + PORT + "=" + target);
    }

    static void assertListens(Jvm copy, String host, int port) throws Exception {
        Check.equal("/" + host + ":" + port + " /" + host + ":" + port, copy.ask("addresses"));
        Check.equal(copy.pid(), pidAt(host, port));
    }

    static long pidAt(String host, int port) throws IOException {
        try (Socket socket = new Socket(host, port)) {
            return Long.parseLong(new String(socket.getInputStream().readAllBytes()));
        }
    }

    static void moves(String image) throws Exception {
        int other = Fixtures.freePort();
        try (Jvm first = Launch.restoreFrom(image).start(); Jvm second = copy(image, other).start();
             Jvm third = copy(image, "127.0.0.2").start(); Jvm fourth = copy(image, "127.0.0.3:" + other).start()) {
            assertListens(first, "127.0.0.1", PORT);
            assertListens(second, "127.0.0.1", other);
            assertListens(third, "127.0.0.2", PORT);
            assertListens(fourth, "127.0.0.3", other);
            Check.contains(Launch.restoreFrom(image).run(1), "Address already in use",
                           image.equals("rebound") ? "the JVM exits" : "-XX:CRaCListen=" + PORT + "=");
            Check.contains(Launch.restoreFrom(image).options("-Dvague=true").run(1), image.equals("rebound") ? "bind failed" : "in use");
        }
    }

    static void shares(String image) throws Exception {
        try (Jvm first = copy(image, "shared").start(); Jvm second = copy(image, "shared").start()) {
            first.awaitRestore();
            second.awaitRestore();
            Set<Long> answered = new HashSet<>();
            for (int i = 0; i < 100; i++) {
                answered.add(pidAt("127.0.0.1", PORT));
            }
            Check.equal(Set.of(first.pid(), second.pid()), answered);
        }
    }

    static void aSecondImageKnowsThePortThatWasAskedFor() throws Exception {
        for (String kind : List.of("channel", "rebound")) {
            int second = Fixtures.freePort(), third = Fixtures.freePort();
            try (Jvm started = Launch.checkpointTo("next").options("-XX:CRaCResources=auto", "-XX:CRaCListen=" + PORT + "=" + second)
                                     .main(Server.class, kind, "" + PORT).ready()) {
                assertListens(started, "127.0.0.1", second);
                started.checkpoint();
            }
            try (Jvm staying = Launch.restoreFrom("next").start(); Jvm moved = copy("next", third).start()) {
                assertListens(staying, "127.0.0.1", second);
                assertListens(moved, "127.0.0.1", third);
            }
        }
    }

    static void badEntries() throws Exception {
        for (String entry : List.of("8080", "8080=", "=9090", "0=9090", "8080=65536", "8080=example.org:1", "8080:9090", "8080=::1")) {
            Check.contains(Launch.restoreFrom("socket").options("-XX:CRaCListen=" + entry).run(1), "not '" + entry + "'");
        }
        Check.contains(Launch.restoreFrom("rebound").options("-XX:CRaCListen=1=9090").run(1),
                       "moves port 1, and the application listens on " + PORT);
        Check.contains(copy("socket", "192.0.2.1").run(1), "cannot listen on 192.0.2.1:" + PORT);
    }

    static void strictImages() throws Exception {
        String policy = Fixtures.policy("rules", "type: socket\naction: reopen\nwarn: false");
        Launch.checkpointTo("held").options(policy).main(Server.class, "socket", "" + PORT).checkpoint();
        Launch.checkpointTo("closed").main(Server.class, "rebound", "" + PORT).checkpoint();
        for (String image : List.of("held", "closed")) {
            try (ServerSocket _ = new ServerSocket(PORT, 1, Fixtures.LOOPBACK);
                 Jvm survivor = Launch.restoreFrom(image).options("-XX:-CRaCExitOnRestoreFailure").start()) {
                survivor.awaitRestore();
                Check.contains(survivor.output(), "the JVM goes on");
                Check.contains(Launch.restoreFrom(image).run(1), "Address already in use");
            }
        }
    }

    /** Tells each client its pid. It has a datagram socket on the same port. */
    static class Server {
        static volatile Callable<Object> address;
        static volatile DatagramSocket datagrams;
        static volatile AutoCloseable listener;

        public static void main(String[] args) throws Exception {
            InetSocketAddress asked = new InetSocketAddress(Fixtures.LOOPBACK, Integer.parseInt(args[1]));
            listen(args[0], asked);
            if (args[0].equals("rebound")) {
                Callbacks.register(() -> {
                    listener.close();
                    datagrams.close();
                }, () -> {
                    try {
                        listen(args[0], asked);
                    } catch (IOException e) {
                        // As a native transport reports it.
                        throw Boolean.getBoolean("vague") ? new IOException("bind failed") : e;
                    }
                });
            }
            Console.serve(_ -> address.call() + " " + datagrams.getLocalSocketAddress());
        }

        static void listen(String kind, InetSocketAddress asked) throws IOException {
            if (kind.equals("channel")) {
                ServerSocketChannel channel = ServerSocketChannel.open().bind(asked);
                serve(channel, channel::getLocalAddress, () -> channel.accept().socket().getOutputStream());
            } else if (kind.equals("asynchronous")) {
                AsynchronousServerSocketChannel channel = AsynchronousServerSocketChannel.open().bind(asked);
                serve(channel, channel::getLocalAddress, () -> java.nio.channels.Channels.newOutputStream(channel.accept().get()));
            } else {
                ServerSocket socket = new ServerSocket(asked.getPort(), 9, asked.getAddress());
                serve(socket, socket::getLocalSocketAddress, () -> socket.accept().getOutputStream());
            }
            datagrams = new DatagramSocket(asked);
        }

        static void serve(AutoCloseable socket, Callable<Object> localAddress, Callable<java.io.OutputStream> accept) {
            listener = socket;
            address = localAddress;
            Thread.ofPlatform().daemon().start(new FutureTask<>(() -> {
                while (true) {
                    try (var out = accept.call()) {
                        out.write(Long.toString(ProcessHandle.current().pid()).getBytes());
                    }
                }
            }));
        }
    }
}
