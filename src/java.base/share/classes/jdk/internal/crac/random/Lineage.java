// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.random;

import java.security.SecureRandom;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.random.RandomGenerator;
import java.util.random.RandomGenerator.SplittableGenerator;

import jdk.internal.misc.Unsafe;
import jdk.internal.util.random.RandomSupport.AbstractSplittableGenerator;
import jdk.internal.util.random.RandomSupport.AbstractSplittableWithBrineGenerator;

/**
 * Tells whether a generator varies between copies. The public classes cannot gain a
 * method that says so, which is why their fields are reached from here.
 */
public final class Lineage {
    private static final Unsafe UNSAFE = Unsafe.getUnsafe();
    private static final String FIELD = "variesFrom";
    private static final long VARIES_FROM = UNSAFE.objectFieldOffset(SplittableRandom.class, FIELD);

    private Lineage() { }

    /** As {@link CopyRandom} has it. An application's own class never varies, since its sequence may be relied on. */
    public static int variesFrom(SplittableGenerator source) {
        if (source instanceof SplittableRandom) {
            return UNSAFE.getInt(source, VARIES_FROM);
        }
        return source instanceof AbstractSplittableGenerator generator ? generator.variesFrom() : CopyRandom.NEVER;
    }

    /** For a generator that a factory has made with a seed, and returns it. The public classes look at their seeds themselves. */
    public static RandomGenerator seeded(RandomGenerator generator, long seed) {
        return isInternal(generator) && Seeds.isFresh(seed) ? markFresh(generator) : generator;
    }

    /** The same for a seed of bytes. */
    public static RandomGenerator seeded(RandomGenerator generator, byte[] seed) {
        return isInternal(generator) && Seeds.isFresh(seed) ? markFresh(generator) : generator;
    }

    private static boolean isInternal(RandomGenerator generator) {
        return !(generator instanceof Random) && !(generator instanceof SplittableRandom);
    }

    private static RandomGenerator markFresh(RandomGenerator generator) {
        Class<?> holder = generator instanceof SplittableGenerator ? AbstractSplittableWithBrineGenerator.class : generator.getClass();
        UNSAFE.putInt(generator, UNSAFE.objectFieldOffset(holder, FIELD), CopyRandom.variesFrom(true));
        return generator;
    }

    /** For the JDK's subclasses of {@code Random}, which do not use its seed. */
    public static boolean hasVaryingSource(Random random) {
        if (!(random instanceof SecureRandom)) {
            return random instanceof ThreadLocalRandom;
        }
        Object copies = UNSAFE.getReference(random, UNSAFE.objectFieldOffset(SecureRandom.class, "copies"));
        return copies == null || ((CopySecureRandom) copies).varies();
    }
}
