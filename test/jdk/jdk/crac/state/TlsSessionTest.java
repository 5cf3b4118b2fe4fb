// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary A copy resumes no TLS session of the original, as a client or as a server
 * @library /test/lib
 * @run driver TlsSessionTest
 */

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.KeyStore;
import java.util.List;
import java.util.concurrent.FutureTask;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class TlsSessionTest {
    static final String PASSWORD = "password";
    static final List<String> PROTOCOLS = List.of("TLSv1.2", "TLSv1.3");

    public static void main(String[] args) throws Exception {
        Jvm.tool(0, "bin/keytool", "-genkeypair", "-keyalg", "EC", "-dname", "CN=localhost",
                 "-keystore", "keys.p12", "-storepass", PASSWORD);
        // This side is never restored, so it would resume whatever the other side offers or accepts.
        Peer peer = new Peer();
        try (Jvm jvm = Launch.checkpointTo("image").main(App.class).start()) {
            jvm.await(Console.READY);
            expectOneFullHandshake(peer, jvm);
            jvm.checkpoint();
        }
        for (int i = 0; i < 2; i++) {
            try (Jvm copy = Launch.restoreFrom("image").start()) {
                Check.equal("false", copy.ask("has sessions"));
                expectOneFullHandshake(peer, copy);
            }
        }
    }

    static void expectOneFullHandshake(Peer peer, Jvm jvm) throws Exception {
        for (String protocol : PROTOCOLS) {
            for (boolean resumed : List.of(false, true)) {
                Check.equal(resumed, isResumed(peer, jvm, protocol, true));
                Check.equal(resumed, isResumed(peer, jvm, protocol, false));
            }
        }
    }

    static boolean isResumed(Peer peer, Jvm jvm, String protocol, boolean jvmIsClient) throws Exception {
        try (Listener listener = new Listener()) {
            FutureTask<Boolean> here =
                new FutureTask<>(() -> peer.talk(listener.accept(protocol), protocol, !jvmIsClient));
            Thread.ofPlatform().daemon().start(here);
            String there = jvm.ask(listener.getLocalPort() + " " + protocol + " " + jvmIsClient);
            Check.that(there.equals("true") || there.equals("false"), "a handshake, but got " + there);
            boolean resumedHere = here.get();
            return jvmIsClient ? Boolean.parseBoolean(there) : resumedHere;
        }
    }

    /** A client finds its sessions by the peer's port, so this reports one that does not change. */
    static class Connection extends Socket {
        private final String protocol;

        Connection(String protocol) {
            this.protocol = protocol;
        }

        @Override
        public int getPort() {
            return 1 + PROTOCOLS.indexOf(protocol);
        }
    }

    static class Listener extends ServerSocket {
        Listener() throws IOException {
            super(0, 1, InetAddress.getLoopbackAddress());
        }

        Socket accept(String protocol) throws IOException {
            Socket connection = new Connection(protocol);
            implAccept(connection);
            return connection;
        }
    }

    static class Peer {
        final SSLContext context = SSLContext.getInstance("TLS");

        Peer() throws Exception {
            KeyStore store = KeyStore.getInstance(new File("keys.p12"), PASSWORD.toCharArray());
            KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
            keys.init(store, PASSWORD.toCharArray());
            TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
            trust.init(store);
            context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        }

        /** Returns, to a client, whether the session was resumed: only then is it older than the connection. */
        boolean talk(Socket connection, String protocol, boolean client) throws IOException {
            try (SSLSocket socket = (SSLSocket) context.getSocketFactory()
                    .createSocket(connection, "localhost", connection.getPort(), true)) {
                socket.setUseClientMode(client);
                socket.setEnabledProtocols(new String[] {protocol});
                long began = nextMillisecond();
                // Reading takes in the ticket that TLS 1.3 sends after its handshake.
                socket.getOutputStream().write(1);
                Check.equal(1, socket.getInputStream().read());
                return socket.getSession().getCreationTime() < began;
            }
        }

        private static long nextMillisecond() {
            long next = System.currentTimeMillis() + 1;
            while (System.currentTimeMillis() < next) {
                Thread.onSpinWait();
            }
            return next;
        }
    }

    public static class App {
        public static void main(String[] args) throws Exception {
            Peer peer = new Peer();
            Console.serve(command -> {
                if (command.equals("has sessions")) {
                    return peer.context.getClientSessionContext().getIds().hasMoreElements()
                           || peer.context.getServerSessionContext().getIds().hasMoreElements();
                }
                String[] words = command.split(" ");
                try (Socket socket = new Connection(words[1])) {
                    socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(words[0])));
                    return peer.talk(socket, words[1], Boolean.parseBoolean(words[2]));
                }
            });
        }
    }
}
