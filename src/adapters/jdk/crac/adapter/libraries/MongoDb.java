// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.adapter.libraries;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;

import jdk.crac.adapter.Adapter;
import jdk.crac.adapter.Library;
import jdk.crac.adapter.Live;
import jdk.crac.adapter.Versions;

/**
 * An {@code ObjectId} has a random number for its process. A server takes a write in a known session, with a known
 * number, for a repetition, and drops it. And a pooled connection would fail its first command. A server's monitor
 * pauses the pool when it finds its own connection reset, which fails the commands that have just chosen that server.
 */
public final class MongoDb implements Adapter {
    private static final String OBJECT_ID = "bson.types.ObjectId";
    private static final String SESSION = "internal.session.ServerSessionPool$ServerSessionImpl";
    private static final String CONNECTION = "internal.connection.UsageTrackingInternalConnection";
    private static final String CLUSTER = "mongodb.internal.connection.BaseCluster";
    private static final long THREE_BYTES = 0xFFFFFF;

    @Override
    public String name() {
        return "mongodb";
    }

    @Override
    public Versions versions() {
        return new Versions("bson|mongodb-driver-core", "4.0", "5");
    }

    @Override
    public List<String> classes() {
        return List.of(OBJECT_ID, SESSION, CONNECTION, CLUSTER);
    }

    @Override
    public List<String> coveredDraws() {
        return List.of(OBJECT_ID, "internal.session.ServerSessionPool", "mongodb.internal.connection.", "mongodb.internal.selector.");
    }

    @Override
    public void plan(Library library) throws Exception {
        for (Live objectId : library.statics(OBJECT_ID)) {
            if (objectId.has("RANDOM_VALUE")) {
                objectId.renew("RANDOM_VALUE", () -> library.randomLong() & ~THREE_BYTES);
            } else {
                objectId.renew("RANDOM_VALUE1", () -> (int) (library.randomLong() & THREE_BYTES));
                objectId.renew("RANDOM_VALUE2", () -> (short) (library.randomLong() & Short.MAX_VALUE));
            }
            objectId.get("NEXT_COUNTER").renew("value", () -> (int) library.randomLong());
        }
        for (Live session : library.instances(SESSION)) {
            for (Live id : session.get("identifier").get("map").elements()) {
                id.renew("data", () -> bytesOf(library.randomUuid()));
            }
        }
        for (Live connection : library.instances(CONNECTION)) {
            outdate(connection.has("generation") ? connection : connection.get("wrapped"));
        }
        for (Live cluster : library.instances(CLUSTER)) {
            forgetServers(cluster);
        }
        library.notWhileIn(OBJECT_ID);
        library.notWhileIn("internal.session.ServerSessionPool");
    }

    private static byte[] bytesOf(UUID uuid) {
        return ByteBuffer.allocate(2 * Long.BYTES).putLong(uuid.getMostSignificantBits()).putLong(uuid.getLeastSignificantBits()).array();
    }

    /** Commands then wait until a monitor has found one again, as they do at a start. */
    private static void forgetServers(Live cluster) throws ReflectiveOperationException {
        Live known = cluster.get("description");
        if (known.isNull() || known.get("clusterSettings").isNull() || known.get("serverSettings").isNull()) {
            return;
        }
        Object mode = known.get("connectionMode").value();
        Object unknown = known.typeOf("type").get("UNKNOWN").value();
        Object clusterSettings = known.get("clusterSettings").value();
        Object serverSettings = known.get("serverSettings").value();
        cluster.set("description", known.value().getClass()
            .getConstructor(mode.getClass(), unknown.getClass(), List.class, clusterSettings.getClass(), serverSettings.getClass())
            .newInstance(mode, unknown, List.of(), clusterSettings, serverSettings));
    }

    /** Its pool discards a connection of an earlier generation. The number -1 stands for one that is not open yet. */
    private static void outdate(Live connection) {
        if (connection.get("generation").asLong() >= 0) {
            connection.set("generation", Integer.MIN_VALUE);
        }
    }
}
