// SPDX-License-Identifier: GPL-2.0-only

package thaw.bench;

import java.security.SecureRandom;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.random.RandomGenerator;

import org.openjdk.jmh.annotations.Benchmark;

/** One draw from each kind of self-seeded generator. */
public class Draws extends Settings {
    private final Random random = new Random();
    private final SplittableRandom splittable = new SplittableRandom();
    private final RandomGenerator lxm = RandomGenerator.of("L64X128MixRandom");
    private final RandomGenerator xoshiro = RandomGenerator.of("Xoshiro256PlusPlus");
    private final SecureRandom secure = new SecureRandom();

    @Benchmark
    public long threadLocalRandom() {
        return ThreadLocalRandom.current().nextLong();
    }

    @Benchmark
    public int random() {
        return random.nextInt();
    }

    @Benchmark
    public double mathRandom() {
        return Math.random();
    }

    @Benchmark
    public long splittableRandom() {
        return splittable.nextLong();
    }

    @Benchmark
    public long l64X128MixRandom() {
        return lxm.nextLong();
    }

    @Benchmark
    public long xoshiro256PlusPlus() {
        return xoshiro.nextLong();
    }

    @Benchmark
    public int secureRandom() {
        return secure.nextInt();
    }
}
