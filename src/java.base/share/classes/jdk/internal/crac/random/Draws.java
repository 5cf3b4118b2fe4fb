// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.random;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

import jdk.internal.crac.CracVM;
import jdk.internal.crac.Epoch;
import jdk.internal.crac.fd.Owners;
import jdk.internal.util.random.RandomSupport;
import jdk.internal.vm.annotation.ForceInline;

/**
 * What has been drawn from generators that seeded themselves. All copies share what a class has made of such a
 * value, so its name is recorded. The latest values are remembered, to know them again when they are used as seeds.
 */
public final class Draws {
    // To find the caller takes a hundred times as long as a draw from a generator that is not secure.
    private static final int MAX_WATCHED = 50_000;
    // What is new in the copy that rehearses a restore comes at its start.
    private static final int WATCHED_IN_REHEARSAL = 1000;
    private static final int REMEMBERED_WORDS = 512;

    // How the names of the JDK's classes start that hand out what they draw. Others use it up, as for a handshake.
    private static final String[] SOURCES = {
        "java.util.Random", "java.util.SplittableRandom", "java.util.UUID", "java.util.random.", "jdk.internal.random.",
        "java.util.concurrent.ThreadLocalRandom", "java.lang.Math", "java.lang.StrictMath", "java.math.BigInteger",
        "java.security.SecureRandom", "java.security.KeyPairGenerator", "javax.crypto.KeyGenerator" };

    private static final Set<String> DRAWERS = Owners.ENABLED ? ConcurrentHashMap.newKeySet() : null;
    // These two are racy. What a race loses is one draw of many.
    private static final int[] WORDS = Owners.ENABLED ? new int[REMEMBERED_WORDS] : null;
    private static int leftToWatch = MAX_WATCHED;

    private Draws() { }

    /** Whether draws that cost little are recorded. It soon is false, so that a JVM is not slowed down. */
    @ForceInline
    public static boolean areWatched() {
        return Owners.ENABLED && leftToWatch > 0;
    }

    /** Runs in a copy. What it draws is its own, unless {@code jcrac build} is going to take its image. */
    public static void inCopy(boolean rehearses) {
        leftToWatch = rehearses ? WATCHED_IN_REHEARSAL : 0;
    }

    /** For the result of a generator that is not secure, if those are watched. */
    public static void drawn(long value) {
        remember((int) value);
        leftToWatch--;
        recordCaller();
    }

    /** The same for a generator that has yet to mix its counter, in one of these ways. */
    static void counted(long counter) {
        remember((int) RandomSupport.mixMurmur64(counter));
        drawn(RandomSupport.mixStafford13(counter));
    }

    /** For what a secure generator has returned. */
    static void drawn(byte[] bytes) {
        if (bytes.length >= Integer.BYTES) {
            remember(ByteBuffer.wrap(bytes).getInt());
        }
        if (!Epoch.isCopy()) {
            recordCaller();
        } else if (areWatched()) {
            leftToWatch--;
            recordCaller();
        }
    }

    /** Records the class outside the JDK that has called a generator, if it gets the result. */
    static void recordCaller() {
        Class<?>[] callers = CracVM.callers();
        Class<?> caller = callers[callers.length - 1];
        if (callers.length > 1 && isSource(callers[callers.length - 2].getName())) {
            record(caller);
        }
    }

    /** Records a class that has a generator, or a value, which copies will share. */
    public static void record(Class<?> drawer) {
        if (!isOfJdk(drawer)) {
            DRAWERS.add(outermost(drawer.getName()));
        }
    }

    private static String outermost(String name) {
        int nested = name.indexOf('$');
        return nested > 0 ? name.substring(0, nested) : name;
    }

    private static boolean isOfJdk(Class<?> type) {
        return type.getClassLoader() == null || type.getClassLoader() == ClassLoader.getPlatformClassLoader();
    }

    private static boolean isSource(String name) {
        for (String source : SOURCES) {
            if (name.startsWith(source)) {
                return true;
            }
        }
        return false;
    }

    private static void remember(int word) {
        WORDS[word & (REMEMBERED_WORDS - 1)] = word;
    }

    /** Whether a recent draw began with these bits. A word that is mostly zeros or ones could be anything. */
    static boolean isRecent(int word) {
        return word != (short) word && WORDS[word & (REMEMBERED_WORDS - 1)] == word;
    }

    /** Before an image is taken, since they may be parts of keys. */
    public static void forgetValues() {
        if (Owners.ENABLED) {
            Arrays.fill(WORDS, 0);
        }
    }

    /** The names of the classes that have drawn, or seeded a generator with a value of unknown origin. */
    public static Collection<String> drawers() {
        return Owners.ENABLED ? DRAWERS : List.of();
    }
}
