// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.internal.jcrac;

import java.io.IOException;
import java.net.NetworkInterface;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;

import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;

/**
 * The client's side of HTTPS. A server on this host is the one that the build has started, and its certificate is
 * usually its own or for another name, so that is not checked.
 */
final class Tls {
    private static final SSLContext TRUSTING = trustingContext();

    private Tls() { }

    static Socket over(Socket socket, Origin origin) throws IOException {
        boolean isLocal = socket.getInetAddress().isLoopbackAddress() || NetworkInterface.getByInetAddress(socket.getInetAddress()) != null;
        SSLSocketFactory factory = isLocal ? TRUSTING.getSocketFactory() : (SSLSocketFactory) SSLSocketFactory.getDefault();
        SSLSocket secure = (SSLSocket) factory.createSocket(socket, origin.host(), socket.getPort(), true);
        if (!isLocal) {
            SSLParameters parameters = secure.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            secure.setSSLParameters(parameters);
        }
        return secure;
    }

    private static SSLContext trustingContext() {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, new TrustManager[] { new AnyServer() }, null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new InternalError(e);
        }
    }

    private static final class AnyServer implements X509TrustManager {
        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type) { }

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }
}
