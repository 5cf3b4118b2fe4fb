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
    private record Key(int epoch, long value) { }

    // Racy, since every thread derives the same key.
    private static Key key = new Key(0, 0);

    private CopyRandom() { }

    /** For the counter of a generator that mixes it afterwards: another place in its cycle. */
    @ForceInline
    public static long shift(boolean selfSeeded, long counter) {
        return Epoch.isReseeded() && selfSeeded ? counter + key() : counter;
    }

    /** For the result of a generator. */
    @ForceInline
    public static long vary(boolean selfSeeded, long result) {
        return Epoch.isReseeded() && selfSeeded ? scramble(result) : result;
    }

    /** For the result of a generator. */
    @ForceInline
    public static int vary(boolean selfSeeded, int result) {
        return Epoch.isReseeded() && selfSeeded ? scramble(result) : result;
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
