// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.adapter.libraries;

import java.util.List;
import java.util.concurrent.Callable;

import jdk.crac.adapter.Adapter;
import jdk.crac.adapter.Library;
import jdk.crac.adapter.Live;
import jdk.crac.adapter.Versions;

/**
 * It does not test a connection before it lends it. So a copy sets the idle ones aside, and puts back those that
 * work. To close them all would drop a database in memory.
 */
public final class Agroal implements Adapter {
    private static final String HANDLER = "agroal.pool.ConnectionHandler";
    private static final int TIMEOUT_SECONDS = 5;

    @Override
    public String name() {
        return "agroal";
    }

    @Override
    public Versions versions() {
        return new Versions("agroal-pool", "1.16", "3");
    }

    @Override
    public List<String> classes() {
        return List.of(HANDLER);
    }

    @Override
    public void plan(Library library) {
        for (Live handler : library.instances(HANDLER)) {
            if (handler.get("state").is("CHECKED_IN") && handler.get("connectionPool").has("allConnections")) {
                handler.set("state", handler.typeOf("state").get("VALIDATION").value());
                library.afterwards(validation(handler));
            }
        }
        library.notWhileIn("agroal.pool.ConnectionPool", "performValidation", "returnConnectionHandler");
    }

    private static Callable<Live> validation(Live handler) {
        Live pool = handler.get("connectionPool");
        Live states = handler.typeOf("state");
        Callable<Live> isValid = handler.get("connection").method("isValid", TIMEOUT_SECONDS);
        Callable<Live> markIdle = handler.get("stateUpdater").method("set", handler.value(), states.get("CHECKED_IN").value());
        Callable<Live> markBroken = handler.get("stateUpdater").method("set", handler.value(), states.get("FLUSH").value());
        Callable<Live> wakeBorrower = pool.has("synchronizer") ? pool.get("synchronizer").method("releaseConditional")
            : pool.get("handlerTransferQueue").method("offer", handler.value());
        Callable<Live> remove = pool.method("removeFromPool", handler.value());
        return () -> {
            if (isValid.call().isTrue()) {
                markIdle.call();
            } else {
                markBroken.call();
                remove.call();
            }
            // One that cannot have this connection then finds room for a new one.
            return wakeBorrower.call();
        };
    }
}
