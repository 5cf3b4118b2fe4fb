// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary A seed that was drawn or read from a clock varies between copies, as any provider's SecureRandom does; a constant does not
 * @library /test/lib
 * @run driver SeedsTest
 */

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.Provider;
import java.security.SecureRandom;
import java.security.SecureRandomSpi;
import java.time.Instant;
import java.util.Arrays;
import java.util.Date;
import java.util.HashSet;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.random.RandomGenerator;
import java.util.random.RandomGeneratorFactory;
import java.util.stream.Collectors;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class SeedsTest {
    private static final long CONSTANT = 0x5DEECE66D1234L;
    private static long uniquifier = 3;

    public static void main(String[] args) throws Exception {
        try (Jvm jvm = Launch.checkpointTo("image").main(App.class).start()) {
            jvm.await(Console.READY);
            jvm.checkpoint();
        }
        String neverRestored = next(constant());
        Set<String> seen = new HashSet<>();
        for (int i = 0; i < 3; i++) {
            try (Jvm copy = Launch.restoreFrom("image").start()) {
                for (String draw : copy.ask("fresh").split(" ")) {
                    Check.that(draw.contains("=") && seen.add(draw), "a new value, not " + draw);
                }
                Check.equal(neverRestored, copy.ask("constant"));
                Check.equal("true", copy.ask("replays"));
            }
        }
    }

    static Map<String, RandomGenerator> fresh() throws Exception {
        Map<String, RandomGenerator> all = new TreeMap<>();
        SecureRandom secure = new SecureRandom();
        all.put("nanos", new Random(System.nanoTime()));
        all.put("millis", new Random(System.currentTimeMillis()));
        all.put("date", new Random(new Date().getTime()));
        all.put("instant", new Random(Instant.now().getNano() * 31L + CONSTANT));
        all.put("mixed", new Random(System.nanoTime() * 31 ^ all.hashCode()));
        all.put("fields", new Random(System.nanoTime() * uniquifier + new Fixed((byte) 1).salt));
        all.put("narrowed", new Random((int) System.currentTimeMillis() | 1 << 20));
        long local = Long.rotateLeft(System.nanoTime(), 7);
        all.put("local", new Random(local + 1));
        all.put("passed", seededWith(System.nanoTime()));
        all.put("secure", seededWith(secure.nextLong()));
        all.put("secureMixed", new Random(secure.nextLong() * 3));
        all.put("bigInteger", seededWith(new BigInteger(bytes(secure)).longValue()));
        all.put("littleEndian", seededWith(ByteBuffer.wrap(bytes(secure)).order(ByteOrder.LITTLE_ENDIAN).getLong()));
        all.put("uuid", new Random(UUID.randomUUID().getLeastSignificantBits()));
        all.put("threadLocal", seededWith(ThreadLocalRandom.current().nextLong()));
        all.put("random", seededWith(new Random().nextLong()));
        all.put("splittable", new SplittableRandom(System.nanoTime()).split());
        all.put("fromSplittable", seededWith(new SplittableRandom().nextLong()));
        all.put("setSeed", new Random(1));
        ((Random) all.get("setSeed")).setSeed(System.nanoTime() ^ CONSTANT);
        for (String name : new String[] { "Random", "SplittableRandom", "L64X128MixRandom", "Xoshiro256PlusPlus" }) {
            all.put("factory." + name, RandomGeneratorFactory.of(name).create(System.nanoTime()));
        }
        all.put("factory.bytes", RandomGeneratorFactory.of("L32X64MixRandom").create(secure.generateSeed(16)));
        for (String name : new String[] { "SHA1PRNG", "DRBG" }) {
            all.put(name, seeded(SecureRandom.getInstance(name), secure.generateSeed(32)));
        }
        SecureRandom byClock = SecureRandom.getInstance("SHA1PRNG");
        byClock.setSeed(System.currentTimeMillis());
        all.put("SHA1PRNG.clock", byClock);

        all.put("provider", SecureRandom.getInstance("Repeatable", new Vendor()));
        all.put("provider.freshSeed", seeded(SecureRandom.getInstance("Repeatable", new Vendor()), bytes(secure)));
        all.put("provider.ignoresSeed", seeded(SecureRandom.getInstance("Shared", new Vendor()), new byte[8]));
        all.put("subclass", new Own(new Shared()));
        next(all);
        return all;
    }

    static Map<String, RandomGenerator> constant() throws Exception {
        Map<String, RandomGenerator> all = new TreeMap<>();
        long began = System.nanoTime();
        all.put("literal", new Random(CONSTANT));
        all.put("passed", seededWith(CONSTANT));
        all.put("hash", new Random("a name".hashCode()));
        all.put("chained", new Random(new Random(CONSTANT).nextLong()));
        all.put("chosen", new Random(began != 0 ? CONSTANT : System.nanoTime()));
        all.put("configured", new Random(Map.of("seed", CONSTANT).getOrDefault("seed", System.nanoTime())));
        long reassigned = System.nanoTime();
        if (reassigned != 0) {
            reassigned = CONSTANT;
        }
        all.put("reassigned", new Random(reassigned));
        all.put("rounded", new Random(System.currentTimeMillis() / Long.MAX_VALUE + CONSTANT));
        all.put("splittable", new SplittableRandom(CONSTANT));
        all.put("factory", RandomGeneratorFactory.of("L64X128MixRandom").create(CONSTANT));
        SecureRandom derived = seeded(SecureRandom.getInstance("SHA1PRNG"), new byte[20]);
        all.put("derived", new Random(derived.nextLong()));
        all.put("provider", seeded(SecureRandom.getInstance("Repeatable", new Vendor()), new byte[] { 1, 2, 3, 4, 5, 6, 7, 8 }));
        all.put("subclass", new Own(new Fixed((byte) 7)));
        next(all);
        return all;
    }

    static String next(Map<String, RandomGenerator> all) {
        return all.entrySet().stream().map(each -> each.getKey() + "=" + each.getValue().nextLong()).collect(Collectors.joining(" "));
    }

    private static Random seededWith(long seed) {
        return new Random(seed);
    }

    private static byte[] bytes(SecureRandom source) {
        byte[] bytes = new byte[Long.BYTES];
        source.nextBytes(bytes);
        return bytes;
    }

    private static SecureRandom seeded(SecureRandom random, byte[] seed) {
        random.setSeed(seed);
        return random;
    }

    /** Until the next checkpoint, a fresh seed has its sequence, so that it can be passed on. */
    static boolean replays() throws Exception {
        long seed = System.nanoTime();
        Random fresh = new Random(seed);
        SplittableRandom splittable = new SplittableRandom(seed);
        byte[] bytes = SecureRandom.getSeed(20);
        long secure = seeded(SecureRandom.getInstance("SHA1PRNG"), bytes).nextLong();
        long state = ((seed ^ 0x5DEECE66DL) * 0x5DEECE66DL + 0xB) & (1L << 48) - 1;
        Thread.sleep(100);
        return fresh.nextInt() == (int) (state >>> 16) && splittable.nextLong() == new SplittableRandom(seed).nextLong()
               && secure == seeded(SecureRandom.getInstance("SHA1PRNG"), bytes).nextLong();
    }

    @SuppressWarnings("serial")
    static final class Vendor extends Provider {
        Vendor() {
            super("Vendor", "1", "");
            put("SecureRandom.Repeatable", Repeatable.class.getName());
            put("SecureRandom.Shared", Shared.class.getName());
        }
    }

    /** Keeps a state of its own, which a seed replaces. */
    @SuppressWarnings("serial")
    public static class Repeatable extends SecureRandomSpi {
        private long state = System.nanoTime();

        @Override
        protected void engineSetSeed(byte[] seed) {
            state = Arrays.hashCode(seed);
        }

        @Override
        protected void engineNextBytes(byte[] bytes) {
            for (int i = 0; i < bytes.length; i++) {
                state = state * 6364136223846793005L + 1;
                bytes[i] = (byte) (state >>> 56);
            }
        }

        @Override
        protected byte[] engineGenerateSeed(int length) {
            throw new UnsupportedOperationException();
        }
    }

    /** All instances draw from one state, and ignore their seeds. */
    @SuppressWarnings("serial")
    public static final class Shared extends Repeatable {
        private static final Repeatable ALL = new Repeatable();

        @Override
        protected void engineNextBytes(byte[] bytes) {
            ALL.engineNextBytes(bytes);
        }
    }

    @SuppressWarnings("serial")
    static final class Fixed extends Repeatable {
        int salt = 5;

        Fixed(byte seed) {
            engineSetSeed(new byte[] { seed });
        }
    }

    @SuppressWarnings("serial")
    static final class Own extends SecureRandom {
        Own(SecureRandomSpi implementation) {
            super(implementation, null);
        }
    }

    public static class App {
        public static void main(String[] args) throws Exception {
            Map<String, RandomGenerator> fresh = fresh();
            Map<String, RandomGenerator> constant = constant();
            Console.serve(command -> switch (command) {
                case "fresh" -> next(fresh);
                case "constant" -> next(constant);
                default -> replays();
            });
        }
    }
}
