// SPDX-License-Identifier: GPL-2.0-only

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/** Handshakes within one JVM, with the default context as it was before any checkpoint. */
final class Tls {
    private static final char[] PASSWORD = "password".toCharArray();
    private static SSLContext kept;

    private Tls() { }

    private static SSLContext defaultContext() throws GeneralSecurityException {
        if (kept == null) {
            kept = SSLContext.getDefault();
        }
        return kept;
    }

    private static SSLContext contextOf(String... files) throws IOException, GeneralSecurityException {
        KeyStore all = KeyStore.getInstance(new File(files[0]), PASSWORD);
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(all, PASSWORD);
        for (String file : files) {
            all.setCertificateEntry(file, KeyStore.getInstance(new File(file), PASSWORD).getCertificate("mykey"));
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(all);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }

    private static String shakeHands(SSLContext server, SSLContext client) throws IOException, InterruptedException {
        try (ServerSocket listener = server.getServerSocketFactory().createServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Thread other = Thread.ofPlatform().start(() -> {
                try (Socket socket = listener.accept()) {
                    socket.getInputStream().read();
                } catch (IOException e) {
                    // The client has the result.
                }
            });
            try (SSLSocket socket = (SSLSocket) client.getSocketFactory().createSocket(listener.getInetAddress(), listener.getLocalPort())) {
                socket.startHandshake();
                return ((X509Certificate) socket.getSession().getPeerCertificates()[0]).getSubjectX500Principal().getName();
            } catch (SSLException e) {
                return "rejected";
            } finally {
                other.join();
            }
        }
    }

    static String isTrusted(String file) throws Exception {
        return shakeHands(contextOf(file), defaultContext());
    }

    static String ownName() throws Exception {
        return shakeHands(defaultContext(), contextOf("test.p12", "production.p12"));
    }

    static int issuers() throws GeneralSecurityException {
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init((KeyStore) null);
        return ((X509TrustManager) trust.getTrustManagers()[0]).getAcceptedIssuers().length;
    }
}
