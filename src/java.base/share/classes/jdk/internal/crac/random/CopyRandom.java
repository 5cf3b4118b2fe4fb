// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.random;

import jdk.internal.crac.Epoch;
import jdk.internal.util.random.RandomSupport;
import jdk.internal.vm.annotation.ForceInline;

/**
 * Makes the generators that are not secure differ between copies, by passing
 * what they return through a permutation that each copy chooses for itself.
 * Their state is left alone. So a thread that was stopped inside a draw has
 * nothing to undo, and periods, equidistribution, jumps and {@code copy()} keep
 * their meaning.
 */
public final class CopyRandom {
    /** A generator varies once {@link Epoch#seedings} has reached a number that it keeps, unless that is this one. */
    public static final int NEVER = 0;
    /** The number of a generator that has seeded itself. */
    public static final int ALWAYS = 1;

    private record Key(int epoch, long value) { }

    // Racy, since every thread derives the same key.
    private static Key key = new Key(0, 0);

    private CopyRandom() { }

    /** The number of a generator that is given a seed now. It has the sequence of that seed until the next checkpoint. */
    public static int variesFrom(boolean isFresh) {
        return isFresh ? Epoch.seedings() + 1 : NEVER;
    }

    @ForceInline
    static boolean varies(int from) {
        return Epoch.isReseeded() && from != NEVER && (from == ALWAYS || from <= Epoch.seedings());
    }

    /** For the counter of a generator that mixes it afterwards: another place in its cycle. */
    @ForceInline
    public static long shift(int from, long counter) {
        if (Draws.areWatched() && from != NEVER) {
            Draws.counted(counter);
        }
        return varies(from) ? counter + key() : counter;
    }

    /** For the result of a generator. */
    @ForceInline
    public static long vary(int from, long result) {
        if (Draws.areWatched() && from != NEVER) {
            Draws.drawn(result);
        }
        return varies(from) ? scramble(result) : result;
    }

    /** For the result of a generator. */
    @ForceInline
    public static int vary(int from, int result) {
        if (Draws.areWatched() && from != NEVER) {
            Draws.drawn(result);
        }
        return varies(from) ? scramble(result) : result;
    }

    /** This copy's permutation. */
    public static long scramble(long value) {
        return RandomSupport.mixStafford13(value ^ key());
    }

    // Two rounds, because 32 bits of key would collide in a large fleet.
    private static int scramble(int value) {
        long k = key();
        return RandomSupport.mixLea32(RandomSupport.mixMurmur32(value ^ (int) k) ^ (int) (k >>> Integer.SIZE));
    }

    private static long key() {
        int epoch = Epoch.seedings();
        Key k = key;
        return k.epoch == epoch ? k.value : deriveKey(epoch);
    }

    private static long deriveKey(int epoch) {
        long value = CopyEntropy.publicValue();
        key = new Key(epoch, value);
        return value;
    }
}
