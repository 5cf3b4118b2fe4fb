// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

import jdk.internal.vm.annotation.ForceInline;
import jdk.internal.vm.annotation.Stable;
import sun.security.jca.Providers;

/**
 * Tells code that caches secrets or host state that it now runs in a copy.
 * The VM advances the epoch and draws its entropy before any Java thread runs
 * again, so a check on use is right even on a thread that runs before
 * {@code afterRestore}.
 */
public final class Epoch {
    private static final byte UNUSED = 1;
    private static final byte IN_USE = 2;

    // Stable, so that compiled code drops the checks while CRaC is unused. A JVM
    // that is checkpointed without a start-up flag changes it after all, and
    // then discards the code that relied on it.
    @Stable
    private static byte usage = CracVM.isConfigured() ? IN_USE : UNUSED;

    // Written by the VM, see cracEpoch.cpp.
    private static volatile int current;
    private static volatile int seedings;
    private static volatile long restoreNanos;
    private static final byte[] ENTROPY = new byte[32];

    private record Derived(int epoch, byte[] entropy) { }

    // Racy, since every thread derives the same.
    private static Derived derived;
    private static volatile MessageDigest digest;

    private Epoch() { }

    /** Whether this JVM has ever been restored. Guard every check on a hot path with it. */
    @ForceInline
    public static boolean isCopy() {
        return usage == IN_USE && current != 0;
    }

    /** The number of restores that led to this JVM. */
    public static int current() {
        return current;
    }

    /**
     * Whether an image has the earlier state of this JVM's generators: it is a copy, or has gone on after a
     * checkpoint. Guard every use of {@link #entropy} on a hot path with it.
     */
    @ForceInline
    public static boolean isReseeded() {
        return usage == IN_USE && seedings != 0;
    }

    /** How often {@link #entropy} has been drawn. */
    public static int seedings() {
        return seedings;
    }

    /** {@code System.nanoTime()} at the latest restore. */
    public static long restoreNanos() {
        return restoreNanos;
    }

    /** 32 secret random bytes that no other JVM and no image has; zeros before the first checkpoint. */
    public static byte[] entropy() {
        int epoch = seedings;
        Derived known = derived;
        if (known == null || known.epoch != epoch) {
            derived = known = new Derived(epoch, derive());
        }
        return known.entropy.clone();
    }

    /** Before a checkpoint that {@code JDK.restore} ends. A generator must not have to look for a provider. */
    static void expectGivenEntropy() {
        try {
            digest = MessageDigest.getInstance("SHA-256", Providers.getSunProvider());
        } catch (NoSuchAlgorithmException e) {
            throw new InternalError(e);
        }
    }

    private static byte[] derive() {
        byte[] given = digest == null ? new byte[0] : CracVM.givenEntropy();
        if (given.length == 0) {
            return ENTROPY.clone();
        }
        try {
            MessageDigest own = (MessageDigest) digest.clone();
            own.update(ENTROPY);
            return own.digest(given);
        } catch (CloneNotSupportedException e) {
            throw new InternalError(e);
        }
    }
}
