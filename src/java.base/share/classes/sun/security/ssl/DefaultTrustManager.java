// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package sun.security.ssl;

import java.net.Socket;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedTrustManager;
import javax.net.ssl.X509TrustManager;

import jdk.internal.crac.fd.Owners;

/** Trusts what the default trust store of the copy in which it runs has. */
final class DefaultTrustManager extends X509ExtendedTrustManager {
    private static final StackWalker CALLERS = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

    private final Renewed<X509ExtendedTrustManager> manager;
    private volatile boolean isGivenOut;

    private DefaultTrustManager(TrustManagerFactoryImpl factory) throws Exception {
        manager = DefaultStore.TRUST.follow(() -> (X509ExtendedTrustManager) load(factory));
    }

    static X509TrustManager of(TrustManagerFactoryImpl factory) throws Exception {
        return Owners.ENABLED ? new DefaultTrustManager(factory) : load(factory);
    }

    private static X509TrustManager load(TrustManagerFactoryImpl factory) throws Exception {
        return factory.getInstance(TrustStoreManager.getTrustedCerts());
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        // A library may keep them, and decide by itself. Then the store is an input.
        if (!isGivenOut && CALLERS.getCallerClass().getPackage() != getClass().getPackage()) {
            isGivenOut = true;
            DefaultStore.TRUST.read();
        }
        return manager.get().getAcceptedIssuers();
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        manager.get().checkClientTrusted(chain, authType);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType, Socket socket) throws CertificateException {
        manager.get().checkClientTrusted(chain, authType, socket);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType, SSLEngine engine) throws CertificateException {
        manager.get().checkClientTrusted(chain, authType, engine);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        manager.get().checkServerTrusted(chain, authType);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType, Socket socket) throws CertificateException {
        manager.get().checkServerTrusted(chain, authType, socket);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType, SSLEngine engine) throws CertificateException {
        manager.get().checkServerTrusted(chain, authType, engine);
    }
}
