// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package sun.security.ssl;

import java.util.List;
import java.util.concurrent.Callable;

import jdk.internal.crac.Epoch;
import jdk.internal.crac.RestoreCommand;

/**
 * What is made from a default store. A copy makes it anew when it first needs it, if that store is another there.
 * So what this class reads is no input of an image.
 */
final class Renewed<T> {
    private final DefaultStore store;
    private final Callable<T> maker;
    private List<Object> settings;
    private volatile T value;
    private volatile int epoch = Epoch.current();

    Renewed(DefaultStore store, Callable<T> maker) throws Exception {
        this.store = store;
        this.maker = maker;
        RestoreCommand.awaitProperties();
        settings = store.read();
        value = maker.call();
    }

    /** Throws whenever it is called, if a copy's store cannot be loaded. */
    T get() {
        if (epoch != Epoch.current()) {
            renew();
        }
        return value;
    }

    private synchronized void renew() {
        int current = Epoch.current();
        RestoreCommand.awaitProperties();
        List<Object> now = store.read();
        try {
            if (!now.equals(settings)) {
                value = maker.call();
                settings = now;
            }
        } catch (Exception e) {
            throw new IllegalStateException("The default store of this restored JVM cannot be loaded", e);
        }
        epoch = current;
    }
}
