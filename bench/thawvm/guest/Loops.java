// SPDX-License-Identifier: GPL-2.0-only

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;

/** Hot code for which the compilers and the C library choose instructions by the CPU. */
final class Loops {
    private static final int CALLS = 600;
    private static final int[] NUMBERS = IntStream.range(0, 256).map(i -> i * 0x9e3779b9).toArray();
    private static final String TEXT = "the quick brown fox jumps over the lazy dog ".repeat(6);
    private static final byte[] BYTES = TEXT.getBytes(StandardCharsets.UTF_8);
    private static final MessageDigest SHA = sha();
    private static final MemorySegment C_TEXT = Arena.global().allocateFrom(TEXT);
    private static final MemorySegment C_COPY = Arena.global().allocate(C_TEXT.byteSize());
    private static final MethodHandle STRLEN = function("strlen", FunctionDescriptor.of(ValueLayout.JAVA_LONG, ValueLayout.ADDRESS));
    private static final MethodHandle MEMCPY =
        function("memcpy", FunctionDescriptor.ofVoid(ValueLayout.ADDRESS, ValueLayout.ADDRESS, ValueLayout.JAVA_LONG));
    private static final MethodHandle LOG = function("log", FunctionDescriptor.of(ValueLayout.JAVA_DOUBLE, ValueLayout.JAVA_DOUBLE));

    private Loops() { }

    /** Returns a sum for each method, which is the same in every run. */
    static String run() {
        return String.join(" ", "arrays=" + sum(Loops::arrays), "strings=" + sum(Loops::strings),
                           "hashing=" + sum(Loops::hashing), "math=" + sum(Loops::math), "libc=" + sum(Loops::libc));
    }

    private static long sum(IntToLongFunction method) {
        long sum = 0;
        for (int i = 0; i < CALLS; i++) {
            sum = 31 * sum + method.applyAsLong(i);
        }
        return sum;
    }

    private static long arrays(int n) {
        int[] copy = NUMBERS.clone();
        for (int i = 0; i < copy.length; i++) {
            copy[i] = copy[i] * n + NUMBERS[i];
        }
        Arrays.fill(copy, 0, n % 128, n);
        return Arrays.hashCode(copy) + Arrays.mismatch(copy, NUMBERS);
    }

    private static long strings(int n) {
        String tail = TEXT.substring(n % 100);
        return tail.indexOf("lazy") + tail.indexOf('z') + tail.compareTo(TEXT) + tail.hashCode() + tail.toCharArray()[n % 64];
    }

    private static long hashing(int n) {
        CRC32 crc = new CRC32();
        CRC32C castagnoli = new CRC32C();
        crc.update(BYTES, 0, n % BYTES.length);
        castagnoli.update(BYTES, 0, n % BYTES.length);
        SHA.update(BYTES, 0, n % 32);
        return crc.getValue() + castagnoli.getValue() + SHA.digest()[0];
    }

    // A CPU without lzcnt does not trap on it: it gives another result.
    private static long math(int n) {
        double real = Math.sqrt(n) + Math.floor(n / 7.0) + Math.sin(n) + Math.exp(n % 9);
        return Double.doubleToLongBits(real) + Integer.numberOfLeadingZeros(n) + Long.numberOfTrailingZeros(n)
               + Integer.bitCount(n) + (n << (n & 7) & ~n);
    }

    private static long libc(int n) {
        try {
            MEMCPY.invokeExact(C_COPY, C_TEXT, C_TEXT.byteSize());
            return (long) STRLEN.invokeExact(C_COPY.asSlice(n % 100)) + Double.doubleToLongBits((double) LOG.invokeExact(n + 1.0));
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    @SuppressWarnings("restricted")
    private static MethodHandle function(String name, FunctionDescriptor type) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), type);
    }

    private static MessageDigest sha() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
