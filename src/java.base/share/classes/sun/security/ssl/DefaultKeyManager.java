// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package sun.security.ssl;

import java.net.Socket;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.concurrent.Callable;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedKeyManager;

import jdk.internal.crac.fd.Owners;

/** Has the keys that the default key store of the copy in which it runs has. */
final class DefaultKeyManager extends X509ExtendedKeyManager {
    private final Renewed<KeyManager[]> managers;

    private DefaultKeyManager(Renewed<KeyManager[]> managers) {
        this.managers = managers;
    }

    static KeyManager[] of(Callable<KeyManager[]> loader) throws Exception {
        if (!Owners.ENABLED) {
            return loader.call();
        }
        Renewed<KeyManager[]> managers = DefaultStore.KEYS.follow(loader);
        if (managers.get().length == 1 && managers.get()[0] instanceof X509ExtendedKeyManager) {
            return new KeyManager[] { new DefaultKeyManager(managers) };
        }
        // Another provider's kind cannot be replaced, so the store is an input.
        DefaultStore.KEYS.read();
        return managers.get();
    }

    private X509ExtendedKeyManager current() {
        return (X509ExtendedKeyManager) managers.get()[0];
    }

    @Override
    public String[] getClientAliases(String keyType, Principal[] issuers) {
        return current().getClientAliases(keyType, issuers);
    }

    @Override
    public String chooseClientAlias(String[] keyTypes, Principal[] issuers, Socket socket) {
        return current().chooseClientAlias(keyTypes, issuers, socket);
    }

    @Override
    public String chooseEngineClientAlias(String[] keyTypes, Principal[] issuers, SSLEngine engine) {
        return current().chooseEngineClientAlias(keyTypes, issuers, engine);
    }

    @Override
    public String[] getServerAliases(String keyType, Principal[] issuers) {
        return current().getServerAliases(keyType, issuers);
    }

    @Override
    public String chooseServerAlias(String keyType, Principal[] issuers, Socket socket) {
        return current().chooseServerAlias(keyType, issuers, socket);
    }

    @Override
    public String chooseEngineServerAlias(String keyType, Principal[] issuers, SSLEngine engine) {
        return current().chooseEngineServerAlias(keyType, issuers, engine);
    }

    @Override
    public X509Certificate[] getCertificateChain(String alias) {
        return current().getCertificateChain(alias);
    }

    @Override
    public PrivateKey getPrivateKey(String alias) {
        return current().getPrivateKey(alias);
    }
}
