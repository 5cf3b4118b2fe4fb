// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary Listeners are reopened under the threads that wait on them; connections are closed or detached
 * @library /test/lib
 * @run driver SocketRulesTest
 */

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class SocketRulesTest {
    static final Path UNIX_PATH = Path.of("unix.sock");

    public static void main(String[] args) throws Exception {
        String[] ports;
        try (ServerSocket closed = new ServerSocket(0, 1, Fixtures.LOOPBACK);
             ServerSocket ignored = new ServerSocket(0, 1, Fixtures.LOOPBACK);
             Jvm app = Launch.checkpointTo("image").options(Fixtures.policy("policy", "type: socket\naction: reopen"))
                             .main(App.class, "" + closed.getLocalPort(), "" + ignored.getLocalPort()).start()) {
            app.await(Console.READY);
            ports = app.ask("ports").split(" ");
            Check.contains(app.refusedCheckpoint(), "connected to 127.0.0.1:" + closed.getLocalPort(),
                           "the rule at policy:1 says reopen");

            Fixtures.policy("policy", """
                type: socket
                family: ipv6
                action: error
                ---
                type: socket
                family: unix
                remotePath: *.sock
                action: error
                ---
                type: socket
                family: unix
                localPath: *.sock
                action: reopen
                ---
                type: socket
                localPort: %s
                action: ignore
                ---
                type: socket
                family: inet4
                localAddress: 127.0.0.1
                localPort: *
                listening: true
                action: reopen
                ---
                type: socket
                remoteAddress: localhost
                remotePort: %d
                action: close
                ---
                type: socket
                family: ip
                action: ignore
                """.formatted(ports[1], closed.getLocalPort()));
            app.checkpoint();
        }
        for (int restore = 0; restore < 2; restore++) {
            try (Jvm copy = Launch.restoreFrom("image").start()) {
                Check.equal("true", copy.ask("closed"));
                Check.equal("-1", copy.ask("ignored"));
                Check.equal(1, Fixtures.greeting(Integer.parseInt(ports[0])));
                Check.equal(2, Fixtures.greeting(Integer.parseInt(ports[1])));
                Check.equal(3, Fixtures.greeting(Integer.parseInt(ports[2])));
                try (SocketChannel unix = SocketChannel.open(UnixDomainSocketAddress.of(UNIX_PATH))) {
                    Check.equal(4, Channels.newInputStream(unix).read());
                }
                try (DatagramSocket udp = new DatagramSocket(0, Fixtures.LOOPBACK)) {
                    udp.send(new DatagramPacket(new byte[] { 5 }, 1, Fixtures.LOOPBACK, Integer.parseInt(ports[3])));
                    Check.equal("5", copy.ask("receive"));
                }
                copy.send("quit");
                Check.lacks(copy.awaitExit(0), "RestoreException");
            }
        }
    }

    public static class App {
        interface Acceptor {
            OutputStream accept() throws IOException;
        }

        public static void main(String[] args) throws Exception {
            ServerSocket platform = new ServerSocket(0, 1, Fixtures.LOOPBACK);
            greet(Thread.ofPlatform().daemon(), 1, () -> platform.accept().getOutputStream());

            ServerSocket virtual = new ServerSocket(0, 1, Fixtures.LOOPBACK);
            greet(Thread.ofVirtual(), 2, () -> virtual.accept().getOutputStream());

            ServerSocketChannel selected = ServerSocketChannel.open().bind(new InetSocketAddress(Fixtures.LOOPBACK, 0));
            Selector selector = Selector.open();
            selected.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
            greet(Thread.ofPlatform().daemon(), 3, () -> {
                selector.select();
                return Channels.newOutputStream(selected.accept());
            });

            ServerSocketChannel unix = ServerSocketChannel.open(StandardProtocolFamily.UNIX)
                                                          .bind(UnixDomainSocketAddress.of(UNIX_PATH));
            greet(Thread.ofPlatform().daemon(), 4, () -> Channels.newOutputStream(unix.accept()));

            DatagramSocket udp = new DatagramSocket(0, Fixtures.LOOPBACK);
            Socket closed = new Socket(Fixtures.LOOPBACK, Integer.parseInt(args[0]));
            Socket ignored = new Socket(Fixtures.LOOPBACK, Integer.parseInt(args[1]));
            Console.serve(command -> switch (command) {
                case "closed" -> closed.isClosed();
                case "ignored" -> ignored.getInputStream().read();
                case "receive" -> {
                    DatagramPacket packet = new DatagramPacket(new byte[1], 1);
                    udp.receive(packet);
                    yield packet.getData()[0];
                }
                default -> platform.getLocalPort() + " " + virtual.getLocalPort() + " "
                    + selected.socket().getLocalPort() + " " + udp.getLocalPort();
            });
        }

        static void greet(Thread.Builder thread, int greeting, Acceptor acceptor) {
            thread.start(() -> {
                try (OutputStream client = acceptor.accept()) {
                    client.write(greeting);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
        }
    }
}
