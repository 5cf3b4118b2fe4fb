// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.random;

import java.security.SecureRandom;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.random.RandomGenerator.SplittableGenerator;

import jdk.internal.misc.Unsafe;
import jdk.internal.util.random.RandomSupport.AbstractSplittableGenerator;
import sun.security.provider.DRBG;

/**
 * Tells whether a generator seeded itself. The public classes cannot gain a
 * method that says so, which is why their fields are read from here.
 */
public final class Lineage {
    private static final Unsafe UNSAFE = Unsafe.getUnsafe();
    private static final long SELF_SEEDED = UNSAFE.objectFieldOffset(SplittableRandom.class, "selfSeeded");

    private Lineage() { }

    /** False for an application's own class, whose sequence may be relied on. */
    public static boolean isSelfSeeded(SplittableGenerator source) {
        if (source instanceof SplittableRandom) {
            return UNSAFE.getBoolean(source, SELF_SEEDED);
        }
        return source instanceof AbstractSplittableGenerator generator && generator.isSelfSeeded();
    }

    /**
     * For the JDK's subclasses of {@code Random}, which do not use its seed. A
     * {@code SecureRandom} counts unless it is known to have been given its whole seed.
     */
    public static boolean hasSelfSeededSource(Random random) {
        if (!(random instanceof SecureRandom)) {
            return random instanceof ThreadLocalRandom;
        }
        Object spi = UNSAFE.getReference(random, UNSAFE.objectFieldOffset(SecureRandom.class, "secureRandomSpi"));
        if (spi instanceof sun.security.provider.SecureRandom sha1) {
            return sha1.isSelfSeeded();
        }
        return !(spi instanceof DRBG drbg) || drbg.isSelfSeeded();
    }
}
