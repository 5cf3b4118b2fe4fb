// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary Self-seeded generators differ between copies from their first draw, and seeded ones keep their sequence
 * @library /test/lib
 * @modules java.base/jdk.internal.crac
 * @run driver RandomTest
 */

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadLocalRandom;
import java.util.random.RandomGenerator;
import java.util.random.RandomGenerator.JumpableGenerator;
import java.util.random.RandomGenerator.SplittableGenerator;
import java.util.random.RandomGeneratorFactory;
import java.util.stream.IntStream;

import jdk.internal.crac.Epoch;
import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class RandomTest {
    public static void main(String[] args) throws Exception {
        try (Jvm jvm = Launch.checkpointTo("image")
                .options("--add-exports=java.base/jdk.internal.crac=ALL-UNNAMED",
                         "-Djdk.virtualThreadScheduler.parallelism=2")
                .main(App.class).start()) {
            jvm.await(Console.READY);
            jvm.checkpoint();
        }

        String neverRestored = Draws.seeded().next();
        Set<String> seen = new HashSet<>();
        Set<String> seededDrbg = new HashSet<>();
        for (int i = 0; i < 3; i++) {
            try (Jvm copy = Launch.restoreFrom("image").start()) {
                for (String drawer : List.of("platform", "virtual", "idle", "new")) {
                    for (String draw : copy.ask(drawer).split(" ")) {
                        Check.that(draw.contains("=") && seen.add(draw), "a new " + drawer + " value, not " + draw);
                    }
                }
                Check.equal(neverRestored, copy.ask("seeded"));
                seededDrbg.add(copy.ask("seeded DRBG"));
                Check.equal("true", copy.ask("twins agree"));
            }
        }
        Check.equal(1, seededDrbg.size());
    }

    /** Named sources of random values. Each has been used once, so it has state and a cached Gaussian. */
    static class Draws {
        private final Map<String, Callable<Object>> sources = new TreeMap<>();

        static Draws selfSeeded() throws Exception {
            Draws draws = new Draws();
            for (RandomGeneratorFactory<?> factory : RandomGeneratorFactory.all().toList()) {
                draws.addFamily(factory.name(), factory.create());
            }
            for (String name : List.of("NativePRNG", "NativePRNGBlocking", "NativePRNGNonBlocking",
                                       "DRBG", "SHA1PRNG")) {
                SecureRandom random = SecureRandom.getInstance(name);
                draws.addFamily(name, random);
                draws.add(name + ".seed", () -> HexFormat.of().formatHex(random.generateSeed(8)));
                draws.add(name + ".gaussian", SecureRandom.getInstance(name)::nextGaussian);
            }
            draws.addFamily("subclass", new Random() { });
            draws.addFamily("foreignSplit", new SplittableRandom(1).split(SplittableGenerator.of("L64X128MixRandom")));
            draws.add("gaussian", new Random()::nextGaussian);
            draws.add("ThreadLocalRandom", () -> ThreadLocalRandom.current().nextLong());
            draws.add("Math", Math::random);
            draws.add("StrictMath", StrictMath::random);
            draws.add("UUID", UUID::randomUUID);
            draws.add("shuffle", () -> {
                List<Integer> list = new ArrayList<>(IntStream.range(0, 20).boxed().toList());
                Collections.shuffle(list);
                return list.toString().replace(" ", "");
            });
            return draws;
        }

        static Draws seeded() throws Exception {
            Draws draws = new Draws();
            for (RandomGeneratorFactory<?> factory : RandomGeneratorFactory.all().toList()) {
                if (!factory.isStochastic()) {
                    draws.addFamily(factory.name(), factory.create(42));
                }
            }
            draws.addFamily("foreignSplit", SplittableGenerator.of("L64X128MixRandom").split(new SplittableRandom(1)));
            Random reseeded = new Random();
            reseeded.setSeed(42);
            draws.addFamily("setSeed", reseeded);
            draws.addFamily("deserialized", deserialized(new Random(42)));
            draws.add("gaussian", new Random(42)::nextGaussian);
            draws.addFamily("SHA1PRNG", seededSecureRandom("SHA1PRNG"));
            draws.add("SHA1PRNG.gaussian", seededSecureRandom("SHA1PRNG")::nextGaussian);
            return draws;
        }

        private void addFamily(String name, RandomGenerator generator) throws Exception {
            add(name, generator::nextLong);
            if (generator instanceof SplittableGenerator parent) {
                add(name + ".split", parent.split()::nextLong);
                add(name + ".splits", parent.splits(1).findFirst().orElseThrow()::nextLong);
            }
            if (generator instanceof JumpableGenerator parent) {
                add(name + ".jumped", parent.copyAndJump()::nextLong);
            }
        }

        private void add(String name, Callable<Object> source) throws Exception {
            source.call();
            sources.put(name, source);
        }

        String next() throws Exception {
            List<String> values = new ArrayList<>();
            for (var source : sources.entrySet()) {
                values.add(source.getKey() + "=" + source.getValue().call());
            }
            return String.join(" ", values);
        }
    }

    static SecureRandom seededSecureRandom(String algorithm) throws Exception {
        SecureRandom random = SecureRandom.getInstance(algorithm);
        random.setSeed(42);
        return random;
    }

    static Random deserialized(Random random) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(random);
        }
        return (Random) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    public static class App {
        public static void main(String[] args) throws Exception {
            Draws idle = Draws.selfSeeded();
            Draws seeded = Draws.seeded();
            SecureRandom drbg = seededSecureRandom("DRBG");
            Random random = new Random();
            JumpableGenerator jumpable = JumpableGenerator.of("Xoshiro256PlusPlus");
            JumpableGenerator twin = jumpable.copy();
            FutureTask<String> platform = spin(Thread.ofPlatform().daemon());
            FutureTask<String> virtual = spin(Thread.ofVirtual());
            Console.serve(command -> switch (command) {
                case "platform" -> platform.get();
                case "virtual" -> virtual.get();
                case "idle" -> idle.next();
                case "new" -> Draws.selfSeeded().next();
                case "seeded" -> seeded.next();
                case "seeded DRBG" -> drbg.nextLong();
                case "twins agree" -> deserialized(random).nextLong() == random.nextLong()
                                      && jumpable.nextLong() == twin.nextLong();
                default -> throw new IllegalArgumentException(command);
            });
        }

        // Draws all through the checkpoint. The epoch tells it of the restore before any callback could.
        private static FutureTask<String> spin(Thread.Builder thread) throws Exception {
            Draws draws = Draws.selfSeeded();
            CountDownLatch spinning = new CountDownLatch(1);
            FutureTask<String> firstInCopy = new FutureTask<>(() -> {
                while (!Epoch.isCopy()) {
                    draws.next();
                    spinning.countDown();
                }
                return draws.next();
            });
            thread.start(firstInCopy);
            spinning.await();
            return firstInCopy;
        }
    }
}
