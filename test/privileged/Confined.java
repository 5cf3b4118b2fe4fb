// SPDX-License-Identifier: GPL-2.0-only

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.channels.Selector;
import java.util.List;

import jdk.crac.Context;
import jdk.crac.Core;
import jdk.crac.Resource;

/** Says when it is restored. With an argument, it first installs a seccomp filter with those flags. */
public final class Confined implements Resource {
    private static final Confined RESOURCE = new Confined();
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
        System.out.println("RESTORED as " + ProcessHandle.current().pid());
    }

    @SuppressWarnings("restricted")
    private static void installFilter(long flags) throws Throwable {
        // One instruction, which allows every call; and the header that points to it.
        MemorySegment code = Arena.global().allocateFrom(ValueLayout.JAVA_LONG, 0x7fff0000_00000006L);
        MemorySegment program = Arena.global().allocateFrom(ValueLayout.JAVA_LONG, 1, code.address());
        ValueLayout word = ValueLayout.JAVA_LONG;
        Linker linker = Linker.nativeLinker();
        long status = (long) linker.downcallHandle(linker.defaultLookup().findOrThrow("syscall"),
                                                   FunctionDescriptor.of(word, word, word, word, word))
                                   .invokeExact(317L /* seccomp */, 1L /* a filter */, flags, program.address());
        if (status != 0) {
            throw new IllegalStateException("seccomp failed");
        }
    }

    public static void main(String[] args) throws Throwable {
        if (args.length > 0) {
            installFilter(Long.parseLong(args[0]));
        }
        selectors = List.of(Selector.open(), Selector.open());
        Core.getGlobalContext().register(RESOURCE);
        System.out.println("READY");
        Thread.sleep(Long.MAX_VALUE);
    }
}
