// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.adapter.libraries;

import java.util.Collection;
import java.util.List;
import java.util.Map;

import jdk.crac.adapter.Adapter;
import jdk.crac.adapter.Library;
import jdk.crac.adapter.Live;
import jdk.crac.adapter.Versions;

/** Its pools do not test a connection before they lend it. So a copy takes the idle ones out. */
public final class Jedis implements Adapter {
    private static final String FACTORY = "jedis.JedisFactory";
    private static final String CONNECTION_FACTORY = "jedis.ConnectionFactory";
    private static final String POOL = "pool2.impl.GenericObjectPool";

    @Override
    public String name() {
        return "jedis";
    }

    @Override
    public Versions versions() {
        return new Versions("jedis", "3.0", "8");
    }

    @Override
    public List<String> classes() {
        return List.of(FACTORY, CONNECTION_FACTORY, POOL);
    }

    @Override
    public List<String> coveredDraws() {
        return List.of("clients.jedis.");
    }

    @Override
    public List<String> signs() {
        return List.of(FACTORY, CONNECTION_FACTORY);
    }

    @Override
    public void plan(Library library) {
        for (Live pool : library.instances(POOL)) {
            if (pool.get("factory").className().contains(".jedis.")) {
                library.notWhileWorking(POOL);
                discardIdle(library, pool);
            }
        }
    }

    /** No thread is at work in the pool, so its locks are free. */
    private static void discardIdle(Library library, Live pool) {
        List<Live> idle = pool.get("idleObjects").elements();
        Collection<?> queue = pool.get("idleObjects").as(Collection.class);
        Map<?, ?> all = pool.get("allObjects").as(Map.class);
        List<Object> discarded = idle.stream().map(Live::value).toList();
        library.change(() -> {
            queue.clear();
            all.values().removeAll(discarded);
        });
        pool.get("createCount").set("value", pool.get("createCount").asLong() - idle.size());
        for (Object pooled : discarded) {
            library.afterwards(pool.get("factory").method("destroyObject", pooled));
        }
    }
}
