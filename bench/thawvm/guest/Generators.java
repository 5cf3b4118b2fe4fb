// SPDX-License-Identifier: GPL-2.0-only

import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;

/** One of each kind of generator, by name. */
final class Generators {
    private final Map<String, LongSupplier> cheap = Map.of(
            "threadLocal", () -> ThreadLocalRandom.current().nextLong(),
            "math", () -> Double.doubleToLongBits(Math.random()),
            "random", new Random()::nextLong,
            "splittable", new SplittableRandom()::nextLong,
            "algorithm", RandomGenerator.of("L64X128MixRandom")::nextLong,
            "seeded", new Random(42)::nextLong);
    private final Map<String, LongSupplier> all = new HashMap<>(cheap);

    Generators() throws GeneralSecurityException {
        all.put("secure", new SecureRandom()::nextLong);
        all.put("drbg", SecureRandom.getInstance("DRBG")::nextLong);
        all.put("sha1prng", SecureRandom.getInstance("SHA1PRNG")::nextLong);
        all.put("uuid", () -> UUID.randomUUID().getLeastSignificantBits());
    }

    /** Draws many times from each, and names the classes that should be compiled by then. */
    String warm() {
        call(all, 600);
        call(cheap, 20_000);
        return describe(generator -> generator.getClass().getName());
    }

    /** Draws once from each. */
    String draw() {
        return describe(LongSupplier::getAsLong);
    }

    // In turns, so that none is inlined here: each gets compiled code of its own, which draw() runs too.
    private static void call(Map<String, LongSupplier> generators, int times) {
        LongSupplier[] turns = generators.values().toArray(new LongSupplier[0]);
        for (int i = 0; i < times; i++) {
            for (LongSupplier generator : turns) {
                generator.getAsLong();
            }
        }
    }

    private String describe(Function<LongSupplier, Object> value) {
        return all.entrySet().stream()
                .map(entry -> entry.getKey() + "=" + value.apply(entry.getValue()))
                .collect(Collectors.joining(" "));
    }
}
