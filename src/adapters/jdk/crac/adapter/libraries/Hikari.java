// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.adapter.libraries;

import java.time.Duration;
import java.util.List;

import jdk.crac.adapter.Adapter;
import jdk.crac.adapter.Library;
import jdk.crac.adapter.Live;
import jdk.crac.adapter.Versions;

/** It does not test a connection that was used in the last half second, as one may be in a clone. So a copy ages them. */
public final class Hikari implements Adapter {
    private static final String ENTRY = "hikari.pool.PoolEntry";
    private static final Duration TRUSTED = Duration.ofSeconds(1);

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
        return List.of(ENTRY);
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
        }
    }
}
