// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.random;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;

import jdk.internal.crac.Epoch;

/**
 * Secret bytes that only this copy has: ChaCha20 streams under the key
 * {@link Epoch#entropy}. No stream tells anything about the key or about
 * another stream. The cipher is here because the provider's would load dozens
 * of classes during a restore, and itself needs a {@code SecureRandom}.
 */
public final class CopyEntropy {
    private static final int WORDS = 16;
    private static final int BLOCK_BYTES = WORDS * Integer.BYTES;
    private static final int DOUBLE_ROUNDS = 10;

    // The one stream that generators which are not secure may reveal.
    private static final long PUBLIC_STREAM = 0;
    private static final AtomicLong LAST_STREAM = new AtomicLong(PUBLIC_STREAM);

    private CopyEntropy() { }

    /** Bytes that no other call returns, here or in another copy. Only for use once the JVM is reseeded. */
    public static byte[] next(int length) {
        byte[] bytes = new byte[length];
        mixInto(bytes);
        return bytes;
    }

    /** Makes random bytes depend on this copy's entropy. Does nothing before the first checkpoint. */
    public static void mixInto(byte[] bytes) {
        if (!Epoch.isReseeded()) {
            return;
        }
        long stream = LAST_STREAM.incrementAndGet();
        int[] block = null;
        for (int i = 0; i < bytes.length; i++) {
            int offset = i % BLOCK_BYTES;
            if (offset == 0) {
                block = block(stream, i / BLOCK_BYTES);
            }
            bytes[i] ^= (byte) (block[offset / Integer.BYTES] >>> offset % Integer.BYTES * Byte.SIZE);
        }
    }

    /** A number that need not be kept secret, the same throughout an epoch. */
    static long publicValue() {
        int[] block = block(PUBLIC_STREAM, 0);
        return (long) block[1] << Integer.SIZE | Integer.toUnsignedLong(block[0]);
    }

    // RFC 8439, section 2.3.
    private static int[] block(long stream, int index) {
        int[] input = {
            0x61707865, 0x3320646e, 0x79622d32, 0x6b206574,
            0, 0, 0, 0,
            0, 0, 0, 0,
            index, 0, (int) stream, (int) (stream >>> Integer.SIZE)
        };
        byte[] key = Epoch.entropy();
        for (int i = 0; i < key.length; i++) {
            input[4 + i / Integer.BYTES] |= Byte.toUnsignedInt(key[i]) << i % Integer.BYTES * Byte.SIZE;
        }
        Arrays.fill(key, (byte) 0);

        int[] x = input.clone();
        for (int round = 0; round < DOUBLE_ROUNDS; round++) {
            for (int i = 0; i < 4; i++) {
                quarterRound(x, i, 4 + i, 8 + i, 12 + i);
            }
            for (int i = 0; i < 4; i++) {
                quarterRound(x, i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4);
            }
        }
        for (int i = 0; i < WORDS; i++) {
            x[i] += input[i];
        }
        Arrays.fill(input, 0);
        return x;
    }

    private static void quarterRound(int[] x, int a, int b, int c, int d) {
        x[d] = Integer.rotateLeft(x[d] ^ (x[a] += x[b]), 16);
        x[b] = Integer.rotateLeft(x[b] ^ (x[c] += x[d]), 12);
        x[d] = Integer.rotateLeft(x[d] ^ (x[a] += x[b]), 8);
        x[b] = Integer.rotateLeft(x[b] ^ (x[c] += x[d]), 7);
    }
}
