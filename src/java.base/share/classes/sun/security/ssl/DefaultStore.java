// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package sun.security.ssl;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

import jdk.internal.crac.inputs.FileInputs;
import jdk.internal.util.StaticProperty;
import sun.security.util.FilePaths;

/** A key store that system properties name. */
enum DefaultStore {
    KEYS("javax.net.ssl.keyStore"),
    TRUST("javax.net.ssl.trustStore");

    private final String property;

    DefaultStore(String property) {
        this.property = property;
    }

    /** Makes something from it that a copy renews. A failure may be remembered, so then the store is an input. */
    <T> Renewed<T> follow(Callable<T> maker) throws Exception {
        try {
            return new Renewed<>(this, maker);
        } catch (Exception e) {
            read();
            throw e;
        }
    }

    /** Reads all that decides what is in it. Equal results mean equal stores. */
    List<Object> read() {
        List<Object> settings = new ArrayList<>();
        for (String suffix : List.of("", "Type", "Provider", "Password")) {
            settings.add(System.getProperty(property + suffix));
        }
        String unnamed = this == TRUST ? StaticProperty.javaHome() + "/lib/security/jssecacerts" : "";
        ByteBuffer content = contentOf(System.getProperty(property, unnamed));
        settings.add(content == null && this == TRUST ? contentOf(FilePaths.cacerts()) : content);
        return settings;
    }

    private static ByteBuffer contentOf(String path) {
        if (path.isEmpty()) {
            return null;
        }
        try (InputStream in = new FileInputStream(path)) {
            FileInputs.renewed(path);
            return ByteBuffer.wrap(in.readAllBytes());
        } catch (IOException e) {
            return null;
        }
    }
}
