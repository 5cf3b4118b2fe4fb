// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.fd;

import java.net.URL;
import java.util.Map;
import java.util.jar.JarFile;

/** The jars that the handler of {@code jar:} URLs keeps open for ever. An image must not need them for that alone. */
public record CachedArchives(Object lock, Map<String, JarFile> files, Map<JarFile, URL> urls) {
    private static volatile CachedArchives registered;

    /** Lets checkpoints drop what is in these maps. */
    public void register() {
        registered = this;
    }

    /** Forgets the local ones, and returns whether there were any. The collector closes those that nobody uses. */
    static boolean drop() {
        CachedArchives cache = registered;
        if (cache == null) {
            return false;
        }
        synchronized (cache.lock) {
            boolean dropped = cache.urls.values().removeIf(url -> url.getProtocol().equals("file"));
            cache.files.values().retainAll(cache.urls.keySet());
            return dropped;
        }
    }
}
