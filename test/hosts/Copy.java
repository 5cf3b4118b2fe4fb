// SPDX-License-Identifier: GPL-2.0-only

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

import jdk.crac.Core;

/**
 * Checkpoints itself. A copy waits for the others of its {@code -Dgroup}, prints one line of facts, and returns
 * from {@code main}. With {@code -Dclocks=true} from the start, the facts include what {@code clock_getres} says.
 * With {@code -Dvectors=true}, a loop that a compiler can vectorize is hot before the checkpoint.
 */
public final class Copy {
    private static final int CLOCK_MONOTONIC = 1;
    private static final long SYS_CLOCK_GETRES = 229;

    private Copy() { }

    /** Started before the checkpoint. Closing its channel signals it, by the id that glibc has for it. */
    private static final class Reader extends Thread {
        private final CompletableFuture<Pipe.SourceChannel> channel = new CompletableFuture<>();
        private String outcome;

        @Override
        public void run() {
            try {
                outcome = Integer.toString(channel.join().read(ByteBuffer.allocate(1)));
            } catch (IOException e) {
                outcome = e.getClass().getSimpleName();
            }
        }

        String blockAndClose() throws IOException, InterruptedException {
            Pipe pipe = Pipe.open();
            channel.complete(pipe.source());
            while (!getStackTrace()[0].getMethodName().equals("read0")) {
                sleep(10);
            }
            pipe.source().close();
            join();
            pipe.sink().close();
            return outcome;
        }
    }

    /** The C library's function goes through the vdso, and the system call does not. */
    private static void describeClock(Map<String, Object> facts) throws Throwable {
        MemorySegment time = Arena.global().allocate(ValueLayout.JAVA_LONG, 2);
        int _ = (int) function("clock_getres", ValueLayout.JAVA_INT, ValueLayout.ADDRESS)
            .invokeExact(CLOCK_MONOTONIC, time);
        facts.put("resolution", time.getAtIndex(ValueLayout.JAVA_LONG, 1));
        int _ = (int) function("syscall", ValueLayout.JAVA_LONG, ValueLayout.JAVA_INT, ValueLayout.ADDRESS)
            .invokeExact(SYS_CLOCK_GETRES, CLOCK_MONOTONIC, time.fill((byte) 0));
        facts.put("kernelResolution", time.getAtIndex(ValueLayout.JAVA_LONG, 1));
        facts.put("seconds", System.currentTimeMillis() / 1000);
    }

    @SuppressWarnings("restricted")
    static MethodHandle function(String name, ValueLayout... parameters) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(linker.defaultLookup().findOrThrow(name),
                                     FunctionDescriptor.of(ValueLayout.JAVA_INT, parameters));
    }

    private static void meet(String name, String[] group) throws IOException, InterruptedException {
        Files.createFile(Path.of("/tmp", name));
        for (String other : group) {
            while (!Files.exists(Path.of("/tmp", other))) {
                Thread.sleep(10);
            }
        }
    }

    private static byte[] pattern() {
        byte[] bytes = new byte[2 << 20];
        for (int i = 0; i < bytes.length / 2; i += 61) {
            bytes[i] = (byte) i;
        }
        return bytes;
    }

    private static void add(int[] sums, int[] terms) {
        for (int i = 0; i < sums.length; i++) {
            sums[i] += terms[i];
        }
    }

    private static boolean addsUp(int rounds) {
        int[] sums = new int[999];
        int[] terms = new int[sums.length];
        Arrays.setAll(terms, i -> i);
        for (int i = 0; i < rounds; i++) {
            add(sums, terms);
        }
        Arrays.setAll(terms, i -> i * rounds);
        return Arrays.equals(sums, terms);
    }

    public static void main(String[] args) throws Throwable {
        Map<String, Object> facts = new TreeMap<>();
        boolean clocks = Boolean.getBoolean("clocks");
        byte[] data = pattern();
        Random random = new Random();
        Reader reader = new Reader();
        reader.setDaemon(true);
        reader.start();
        if (clocks) {
            describeClock(facts);
        }
        boolean added = addsUp(Boolean.getBoolean("vectors") ? 6000 : 1);
        long before = System.nanoTime();

        Core.checkpointRestore();

        facts.put("monotonic", System.nanoTime() >= before);
        if (clocks) {
            describeClock(facts);
        }
        meet(System.getProperty("name"), System.getProperty("group").split(","));
        System.gc();
        facts.put("name", System.getProperty("name"));
        facts.put("intact", Arrays.equals(data, pattern()) && added && addsUp(3));
        facts.put("random", random.nextLong());
        facts.put("pid", ProcessHandle.current().pid());
        facts.put("kernelPid", Files.readSymbolicLink(Path.of("/proc/self")));
        facts.put("reader", reader.blockAndClose());
        System.out.println(facts);
    }
}
