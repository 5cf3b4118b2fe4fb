// SPDX-License-Identifier: GPL-2.0-only

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.List;

import jdk.crac.Core;

/** Makes eventfds of both modes, and checkpoints itself. Then adds 2 to each, and prints what each read takes. */
public final class Counters {
    private static final int EFD_SEMAPHORE = 1;
    private static final int EFD_NONBLOCK = 04000;

    private Counters() { }

    public static void main(String[] args) throws Throwable {
        MethodHandle make = Copy.function("eventfd", ValueLayout.JAVA_INT, ValueLayout.JAVA_INT);
        MethodHandle read = Copy.function("eventfd_read", ValueLayout.JAVA_INT, ValueLayout.ADDRESS);
        MethodHandle write = Copy.function("eventfd_write", ValueLayout.JAVA_INT, ValueLayout.JAVA_LONG);
        List<Integer> counters = new ArrayList<>();
        for (int mode : new int[] { 0, EFD_SEMAPHORE }) {
            for (int count = 0; count < 3; count++) {
                counters.add((int) make.invokeExact(count, mode | EFD_NONBLOCK));
            }
        }

        Core.checkpointRestore();

        MemorySegment value = Arena.global().allocate(ValueLayout.JAVA_LONG);
        List<List<Long>> reads = new ArrayList<>();
        for (int fd : counters) {
            int _ = (int) write.invokeExact(fd, 2L);
            reads.add(new ArrayList<>());
            while ((int) read.invokeExact(fd, value) == 0) {
                reads.getLast().add(value.get(ValueLayout.JAVA_LONG, 0));
            }
        }
        System.out.println(reads);
    }
}
