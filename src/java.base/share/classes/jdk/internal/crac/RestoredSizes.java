// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

import java.lang.reflect.Field;
import java.util.concurrent.ForkJoinPool;

import jdk.internal.access.SharedSecrets;
import jdk.internal.misc.Unsafe;
import jdk.internal.misc.VM;

/** Lets what the JDK has sized from the processors and the heap follow those of a copy. A size that somebody chose stays. */
final class RestoredSizes {
    private static final Unsafe UNSAFE = Unsafe.getUnsafe();
    // The most threads that the scheduler of virtual threads has by default.
    private static final int MAX_CARRIERS = 256;

    private static int processors = Runtime.getRuntime().availableProcessors();
    private static long heap;
    private static boolean isDirectMemoryGiven = VM.getSavedProperty("sun.nio.MaxDirectMemorySize") != null;

    private RestoredSizes() { }

    static void prepare() {
        heap = Runtime.getRuntime().maxMemory();
    }

    /** @param directMemory the limit that the restore command gives, or an empty string */
    static void follow(String directMemory) throws ReflectiveOperationException {
        int old = processors;
        processors = Runtime.getRuntime().availableProcessors();
        if (processors != old) {
            followInCommonPool(old);
            followInScheduler(old);
        }
        if (!directMemory.isEmpty()) {
            isDirectMemoryGiven = true;
            limitDirectMemory(Long.parseLong(directMemory));
        } else if (heap != Runtime.getRuntime().maxMemory() && !isDirectMemoryGiven) {
            limitDirectMemory(Runtime.getRuntime().maxMemory());
        }
    }

    private static void limitDirectMemory(long bytes) throws ReflectiveOperationException {
        setStatic(VM.class.getDeclaredField("directMemory"), bytes);
        setStatic(Class.forName("java.nio.Bits").getDeclaredField("MAX_MEMORY"), bytes);
    }

    private static void followInCommonPool(int old) {
        if (UNSAFE.shouldBeInitialized(ForkJoinPool.class) || ForkJoinPool.getCommonPoolParallelism() != Math.max(old - 1, 1)) {
            return;
        }
        try {
            ForkJoinPool.commonPool().setParallelism(Math.max(processors - 1, 1));
        } catch (UnsupportedOperationException _) {
            // A property has fixed it.
        }
    }

    private static void followInScheduler(int old) throws ClassNotFoundException {
        if (!UNSAFE.shouldBeInitialized(Class.forName("java.lang.VirtualThread", false, null))
                && System.getProperty("jdk.virtualThreadScheduler.parallelism") == null
                && SharedSecrets.getJavaLangAccess().virtualThreadDefaultScheduler() instanceof ForkJoinPool scheduler) {
            int most = Integer.getInteger("jdk.virtualThreadScheduler.maxPoolSize", Math.max(old, MAX_CARRIERS));
            if (scheduler.getParallelism() == Math.min(old, most)) {
                scheduler.setParallelism(Math.min(processors, most));
            }
        }
    }

    private static void setStatic(Field field, long value) {
        UNSAFE.putLongVolatile(UNSAFE.staticFieldBase(field), UNSAFE.staticFieldOffset(field), value);
    }
}
