// SPDX-License-Identifier: GPL-2.0-only

import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;

/** An application with live data that it can verify, and with garbage that can be recognized. */
public class Churn {
    /** Every eight bytes of a dead object. It is computed, so that no constant holds it twice in a row. */
    static final long DEAD = Long.parseLong("5eadbeefdeadf00d", 16);

    record Node(long seed, long[] payload, Node older) {
        static Node of(long seed, int length, Node older) {
            long[] payload = new long[length];
            for (int i = 0; i < length; i++) {
                payload[i] = seed * 31 + i;
            }
            return new Node(seed, payload, older);
        }

        void verify() {
            for (int i = 0; i < payload.length; i++) {
                Check.that(payload[i] == seed * 31 + i, "an intact object");
            }
            if (older != null) {
                older.verify();
            }
        }
    }

    private static final Map<Integer, Node> live = new HashMap<>();
    private static final SplittableRandom random = new SplittableRandom(1);
    private static volatile Object sink;

    /** Replaces live objects, so that old ones point to young ones. A few are humongous. */
    static synchronized void mutate(int steps) {
        for (int i = 0; i < steps; i++) {
            int key = random.nextInt(10_000);
            Node old = live.get(random.nextInt(10_000));
            int length = key < 3 ? 80_000 + random.nextInt(200_000) : random.nextInt(200);
            live.put(key, Node.of(random.nextLong(), length, old == null ? null : Node.of(old.seed(), 4, null)));
        }
    }

    static synchronized int verify() {
        live.values().forEach(Node::verify);
        return live.size();
    }

    static byte[] doomed(int longs) {
        ByteBuffer bytes = ByteBuffer.allocate(8 * longs);
        while (bytes.hasRemaining()) {
            bytes.putLong(DEAD);
        }
        return bytes.array();
    }

    /** Makes objects between the live ones, has collections move them, and drops them. */
    static void plant() {
        List<byte[]> doomed = new ArrayList<>();
        for (int i = 0; i < 20_000; i++) {
            doomed.add(doomed(i % 2000 == 0 ? 300_000 : 100));
            mutate(1);
        }
        for (long end = collections() + 2; collections() < end; ) {
            sink = new byte[10_000];
        }
        Check.equal(20_000, doomed.size());
        mutate(20_000);
    }

    static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream().mapToLong(b -> b.getCollectionCount()).sum();
    }

    public static void main(String[] args) throws Exception {
        mutate(50_000);
        Console.serve(command -> {
            switch (command) {
                case "plant" -> plant();
                case "mutate" -> mutate(100_000);
                case "busy" -> Thread.ofPlatform().daemon().start(() -> {
                    while (true) {
                        mutate(1000);
                        Thread.yield();
                    }
                });
                case "committed" -> {
                    return Runtime.getRuntime().totalMemory();
                }
                default -> Check.equal("verify", command);
            }
            return verify() > 9000 ? "intact" : "lost";
        });
    }
}
