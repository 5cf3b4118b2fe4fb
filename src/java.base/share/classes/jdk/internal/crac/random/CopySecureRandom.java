// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.random;

import java.lang.reflect.Constructor;
import java.security.SecureRandom;
import java.security.SecureRandomSpi;
import java.util.Arrays;

import jdk.internal.crac.Epoch;
import jdk.internal.crac.fd.Owners;
import sun.security.provider.DRBG;

/**
 * Makes a {@code SecureRandom} differ between copies where its implementation would not: one of another provider,
 * or one that was given a fresh seed. What it returns is mixed with this copy's entropy. That asks nothing of the
 * implementation, which may ignore a new seed or share its state with other instances.
 */
public final class CopySecureRandom {
    private enum Trial { REPEATS, DIFFERS, IMPOSSIBLE }

    private static final int TRIAL_BYTES = 16;
    private static final ClassValue<Trial> WITH_SEED = new Trials(true);
    private static final ClassValue<Trial> WITHOUT_SEED = new Trials(false);

    private final SecureRandomSpi spi;
    private final boolean isOfProvider;
    private final boolean isOnTrial;

    // These are racy: to seed a generator while another thread draws from it has no defined result.
    private boolean isUsed;
    private boolean wasSeededFirst;
    private int variesFrom = CopyRandom.NEVER;

    /** @param isOfProvider false if a subclass has brought the implementation, which may then hold a constant */
    public CopySecureRandom(Class<?> type, SecureRandomSpi spi, boolean isOfProvider) {
        this.spi = spi;
        this.isOfProvider = isOfProvider;
        isOnTrial = type == Bare.class;
    }

    /** For a seed that the application gives. */
    public void seeded(byte[] seed) {
        if (!isOnTrial && variesFrom == CopyRandom.NEVER && !isSelfSeeded()) {
            wasSeededFirst = true;
            variesFrom = CopyRandom.variesFrom(Seeds.isFresh(seed));
        }
    }

    /** For the bytes that the implementation has drawn. It may change them. */
    public void drawn(byte[] bytes) {
        if (isOnTrial) {
            return;
        }
        if (!isUsed) {
            isUsed = true;
        }
        if (Epoch.isReseeded() && (CopyRandom.varies(variesFrom) || (isForeign() && differsBetweenStarts()))) {
            CopyEntropy.mixInto(bytes);
        }
        if (!Owners.ENABLED) {
            return;
        }
        if (isSelfSeeded() || variesFrom != CopyRandom.NEVER) {
            Draws.drawn(bytes);
        } else {
            Seeds.noteConstantSecureRandom();
        }
    }

    /** For a seed that the implementation has generated. Returns the same array. */
    public byte[] generated(byte[] seed) {
        if (seed != null && isOfProvider && isForeign()) {
            CopyEntropy.mixInto(seed);
        }
        if (seed != null && Owners.ENABLED) {
            Draws.drawn(seed);
        }
        return seed;
    }

    /** Whether two copies draw different values. */
    boolean varies() {
        return variesFrom != CopyRandom.NEVER || (isForeign() ? differsBetweenStarts() : isSelfSeeded());
    }

    /** The implementations of {@code java.base} take in a copy's entropy by themselves. */
    private boolean isForeign() {
        return spi != null && spi.getClass().getModule() != Object.class.getModule();
    }

    private boolean isSelfSeeded() {
        if (spi instanceof sun.security.provider.SecureRandom sha1) {
            return sha1.isSelfSeeded();
        } else if (spi instanceof DRBG drbg) {
            return drbg.isSelfSeeded();
        }
        return !isForeign() || (isUsed && !wasSeededFirst);
    }

    private boolean differsBetweenStarts() {
        if (isOfProvider && !wasSeededFirst) {
            return true;
        }
        Trial trial = (wasSeededFirst ? WITH_SEED : WITHOUT_SEED).get(spi.getClass());
        return trial == Trial.DIFFERS || (trial == Trial.IMPOSSIBLE && isOfProvider);
    }

    /** The specification leaves it open whether a seed makes a generator repeat itself, so two new ones are tried. */
    private static final class Trials extends ClassValue<Trial> {
        private final boolean givesSeed;

        Trials(boolean givesSeed) {
            this.givesSeed = givesSeed;
        }

        @Override
        protected Trial computeValue(Class<?> type) {
            try {
                Constructor<?> constructor = type.getDeclaredConstructor();
                constructor.setAccessible(true);
                return Arrays.equals(firstBytes(constructor), firstBytes(constructor)) ? Trial.REPEATS : Trial.DIFFERS;
            } catch (ReflectiveOperationException | RuntimeException e) {
                return Trial.IMPOSSIBLE;
            }
        }

        private byte[] firstBytes(Constructor<?> constructor) throws ReflectiveOperationException {
            SecureRandom random = new Bare((SecureRandomSpi) constructor.newInstance());
            byte[] bytes = new byte[TRIAL_BYTES];
            if (givesSeed) {
                random.setSeed(bytes.clone());
            }
            random.nextBytes(bytes);
            return bytes;
        }
    }

    /** Reaches the protected methods of an implementation. */
    @SuppressWarnings("serial")
    private static final class Bare extends SecureRandom {
        Bare(SecureRandomSpi spi) {
            super(spi, null);
        }
    }
}
