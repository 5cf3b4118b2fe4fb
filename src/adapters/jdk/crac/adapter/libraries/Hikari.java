// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.adapter.libraries;

import java.time.Duration;
import java.util.List;

import jdk.crac.adapter.Adapter;
import jdk.crac.adapter.Library;
import jdk.crac.adapter.Live;
import jdk.crac.adapter.Versions;

/**
 * It does not test a connection that was used in the last half second, as one may be in a clone. So a copy ages them.
 * A test that fails logs a warning, so a copy retires those that are known to lead to a server. Any other may be all
 * that keeps a database in memory. Its housekeeper would warn that the time in the image is a leap of the clock.
 */
public final class Hikari implements Adapter {
    private static final String ENTRY = "hikari.pool.PoolEntry";
    private static final String HOUSEKEEPER = "hikari.pool.HikariPool$HouseKeeper";
    private static final Duration TRUSTED = Duration.ofSeconds(1);
    private static final List<String> REMOTE_DRIVERS =
        List.of("postgresql.jdbc.", "mysql.cj.", "mariadb.jdbc.", "sqlserver.jdbc.", "oracle.jdbc.");

    @Override
    public String name() {
        return "hikari";
    }

    @Override
    public Versions versions() {
        return new Versions("HikariCP", "2.7", "7");
    }

    @Override
    public List<String> classes() {
        return List.of(ENTRY, HOUSEKEEPER);
    }

    @Override
    public List<String> coveredDraws() {
        // It spreads the times at which connections end.
        return List.of("hikari.pool.");
    }

    @Override
    public void plan(Library library) {
        for (Live entry : library.instances(ENTRY)) {
            entry.set("lastAccessed", entry.get("lastAccessed").asLong() - TRUSTED.toNanos());
            Live connection = entry.get("connection");
            if (!connection.isNull() && REMOTE_DRIVERS.stream().anyMatch(connection.className()::contains)) {
                entry.set("evict", true);
            }
        }
        for (Live keeper : library.instances(HOUSEKEEPER)) {
            Live pool = keeper.get("this$0");
            String field = pool.has("housekeepingPeriodMs") ? "housekeepingPeriodMs" : "HOUSEKEEPING_PERIOD_MS";
            long period = Duration.ofMillis(pool.get(field).asLong()).toNanos();
            long previous = keeper.get("previous").asLong();
            keeper.renew("previous", () -> previous + Math.max(0, System.nanoTime() - period - previous));
        }
    }
}
