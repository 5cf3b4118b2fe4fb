// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.random;

import java.nio.ByteBuffer;

import jdk.internal.crac.CracVM;
import jdk.internal.crac.Protocol;
import jdk.internal.crac.fd.Owners;
import jdk.internal.vm.annotation.ForceInline;

/**
 * Tells a fresh seed, which another start would not have, from a constant. A seed is fresh if it is a value that
 * was just drawn or read from a clock, or if the caller's code computes it from one.
 */
public final class Seeds {
    private static final long RECENT_MILLIS = 10_000;
    // Soon after a boot this clock passes through numbers that people choose as constants.
    private static final long RECENT_NANOS = 50_000_000;

    // Some programs seed a generator for each number. Later seeds are judged by their values alone.
    private static final int MAX_EXAMINED = 50_000;

    private static int examined;
    private static volatile boolean hasConstantSecureRandom;

    private Seeds() { }

    @ForceInline
    public static boolean isFresh(long seed) {
        return Owners.ENABLED && seed != (short) seed && isFreshByOrigin(isRecent(seed));
    }

    /** The same for bytes, which may be those of a number. */
    public static boolean isFresh(byte[] seed) {
        if (!Owners.ENABLED || seed.length < Integer.BYTES) {
            return false;
        }
        ByteBuffer bytes = ByteBuffer.wrap(seed);
        boolean isRecent = Draws.isRecent(bytes.getInt(0));
        if (seed.length == Long.BYTES) {
            isRecent |= isRecent(bytes.getLong(0)) || isRecent(Long.reverseBytes(bytes.getLong(0)));
        }
        return isFreshByOrigin(isRecent);
    }

    private static boolean isFreshByOrigin(boolean isRecent) {
        if (examined >= MAX_EXAMINED) {
            return isRecent;
        }
        examined++;
        int origin = CracVM.seedOrigin();
        if (origin == Protocol.SEED_LITERAL) {
            return false;
        }
        if (isRecent || origin == Protocol.SEED_FRESH || (origin == Protocol.SEED_SECURE && !hasConstantSecureRandom)) {
            return true;
        }
        Draws.recordCaller();
        return false;
    }

    private static boolean isRecent(long seed) {
        int high = (int) (seed >>> Integer.SIZE);
        if (Draws.isRecent((int) seed) || Draws.isRecent(high) || Draws.isRecent(Integer.reverseBytes((int) seed))) {
            return true;
        }
        return isWithin(System.currentTimeMillis() - seed, RECENT_MILLIS) || isWithin(System.nanoTime() - seed, RECENT_NANOS);
    }

    private static boolean isWithin(long age, long limit) {
        return age >= 0 && age < limit;
    }

    /** From now on, a value from a {@code SecureRandom} may be the same in every start. */
    static void noteConstantSecureRandom() {
        if (!hasConstantSecureRandom) {
            hasConstantSecureRandom = true;
        }
    }
}
