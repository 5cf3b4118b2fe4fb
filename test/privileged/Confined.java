// SPDX-License-Identifier: GPL-2.0-only

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.management.ManagementFactory;
import java.nio.channels.Selector;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

import com.sun.management.OperatingSystemMXBean;
import jdk.crac.Context;
import jdk.crac.Core;
import jdk.crac.Resource;

/**
 * Describes its container when it starts and when it is restored. With {@code -Dfilter=FLAGS} at either
 * time, it first installs a seccomp filter with those flags.
 */
public final class Confined implements Resource {
    private static final Confined RESOURCE = new Confined();
    // Live, and a hole in the image.
    private static final byte[] ZEROS = new byte[8 << 20];
    private static List<Selector> selectors;

    private Confined() { }

    @Override
    public void beforeCheckpoint(Context<? extends Resource> context) { }

    @Override
    public void afterRestore(Context<? extends Resource> context) throws Exception {
        // All selectors have one inode, so only kcmp or its stand-in keeps them apart.
        selectors.getFirst().wakeup();
        selectors.getLast().select(50);
        selectors.getFirst().select();
        describe("RESTORED");
    }

    private static void describe(String event) throws Exception {
        if (System.getProperty("filter") != null) {
            installFilter(Long.getLong("filter"));
        }
        for (String line : Files.readAllLines(Path.of("/proc/thread-self/status"))) {
            System.out.println(line);
        }
        System.out.println("Zeros: " + Arrays.equals(ZEROS, new byte[ZEROS.length]));
        System.out.println("JavaPid: " + ProcessHandle.current().pid());
        System.out.println("Processors: " + Runtime.getRuntime().availableProcessors());
        System.out.println("Memory: " + ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize());
        System.out.println("ReadOnly: " + Files.getFileStore(Path.of("/")).isReadOnly());
        // Where they are allowed, these succeed: they compare a process with itself, and move no bytes.
        System.out.println("Kcmp: " + syscall(312, 1, 1, 1));
        System.out.println("Vmsplice: " + syscall(278, 1, 0, 0));
        System.out.println("Userfaultfd: " + syscall(323, 1 /* user mode only */, 0, 0));
        System.out.println(event);
    }

    private static void installFilter(long flags) {
        // One instruction, which allows every call; and the header that points to it.
        MemorySegment code = Arena.global().allocateFrom(ValueLayout.JAVA_LONG, 0x7fff0000_00000006L);
        MemorySegment program = Arena.global().allocateFrom(ValueLayout.JAVA_LONG, 1, code.address());
        if (syscall(317 /* seccomp */, 1 /* a filter */, flags, program.address()) != 0) {
            throw new IllegalStateException("seccomp failed");
        }
    }

    @SuppressWarnings("restricted")
    private static long syscall(long number, long first, long second, long third) {
        ValueLayout word = ValueLayout.JAVA_LONG;
        Linker linker = Linker.nativeLinker();
        try {
            return (long) linker.downcallHandle(linker.defaultLookup().findOrThrow("syscall"),
                                                FunctionDescriptor.of(word, word, word, word, word, word))
                                .invokeExact(number, first, second, third, 0L);
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    public static void main(String[] args) throws Exception {
        selectors = List.of(Selector.open(), Selector.open());
        Core.getGlobalContext().register(RESOURCE);
        describe("READY");
        Thread.sleep(Long.MAX_VALUE);
    }
}
