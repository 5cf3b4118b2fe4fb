// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary Native code sees ordinary memory in a copy whose image is mapped
 * @library /test/lib
 * @run driver MappedImageTest
 */

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;
import jdk.test.lib.crac.Namespaces;

public class MappedImageTest {
    /** Live and freed blocks alternate, and the copy touches none of the live ones. */
    static void freedMemoryLeavesTheNextImage(double first) throws Exception {
        Launch restore = Launch.restoreFrom("image").options("-XX:CRaCCheckpointTo=next", "-XX:CRaCEngineOptions=keep_running=true");
        try (Jvm copy = restore.start()) {
            Check.equal("freed", copy.ask("free half"));
            // By the second checkpoint, what the first gave back reads as the image again.
            for (int i = 0; i < 2; i++) {
                double next = Images.mebibytes(copy.jcmd(0, "JDK.checkpoint"));
                Check.that(first - next > App.BLOCKS * App.BLOCK / App.MIB / 4, next + " MiB to be well below " + first);
            }
            Check.equal("sound", copy.ask("check half"));
        }
        try (Jvm copy = Launch.restoreFrom("next").start()) {
            Check.equal("sound", copy.ask("check half"));
        }
    }

    public static void main(String[] args) throws Exception {
        double size;
        try (Jvm jvm = Images.ready(Launch.checkpointTo("image").options("--enable-native-access=ALL-UNNAMED"), App.class)) {
            size = Images.mebibytes(jvm.checkpoint());
        }
        freedMemoryLeavesTheNextImage(size);
        try (Jvm copy = Launch.restoreFrom("image").start()) {
            copy.awaitRestore();
            // A newer image takes the place of the one that is mapped.
            Images.ofProbe("other");
            Files.move(Path.of("image"), Path.of("kept"));
            Files.move(Path.of("other"), Path.of("image"));
            Check.equal("sound", copy.ask("check"));
        }

        Files.createDirectory(Path.of("mount"));
        Launch onNoexec = Launch.restoreFrom("mount/kept").under(Namespaces.unshare("--mount", "--keep-caps"))
            .under("sh", "-c", "mount -t tmpfs -o noexec none mount && cp -r kept mount && exec \"$@\"", "sh");
        try (Jvm copy = onNoexec.start()) {
            Check.equal("sound", copy.ask("check"));
            String maps = Files.readString(Path.of("/proc/" + copy.pid() + "/maps"));
            Check.that(maps.lines().anyMatch(line -> line.contains("/pages-")), "data to be mapped");
            Check.that(maps.lines().noneMatch(line -> line.contains("/pages-") && line.contains("xp ")), "code to be copied");
        }
    }

    static class App {
        static final long MIB = 1 << 20;
        static final long BLOCK = 64 << 10;
        static final int BLOCKS = 400;
        static final byte FILL = 0x5a;

        static long call(String name, long... args) {
            MemoryLayout[] layouts = Collections.nCopies(args.length, ValueLayout.JAVA_LONG).toArray(MemoryLayout[]::new);
            Linker linker = Linker.nativeLinker();
            try {
                @SuppressWarnings("restricted")
                long result = (long) linker.downcallHandle(linker.defaultLookup().findOrThrow(name),
                                                           FunctionDescriptor.of(ValueLayout.JAVA_LONG, layouts))
                                           .invokeWithArguments(LongStream.of(args).boxed().toList());
                return result;
            } catch (Throwable t) {
                throw new AssertionError(t);
            }
        }

        @SuppressWarnings("restricted")
        static MemorySegment at(long address, long size) {
            return MemorySegment.ofAddress(address).reinterpret(size);
        }

        static void expect(long address, long size, byte value, String what) {
            for (byte b : at(address, size).toArray(ValueLayout.JAVA_BYTE)) {
                Check.that(b == value, what);
            }
        }

        static long filled(long address, long size) {
            return at(address, size).fill(FILL).address();
        }

        public static void main(String[] args) throws Exception {
            // PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS
            long own = filled(call("mmap", 0, 4 * MIB, 3, 0x22, -1, 0), 4 * MIB);
            long large = filled(call("malloc", 40 * MIB), 40 * MIB);
            long[] small = LongStream.range(0, BLOCKS).map(_ -> filled(call("malloc", BLOCK), BLOCK)).toArray();

            Console.serve(command -> {
                if (command.equals("free half")) {
                    IntStream.range(0, BLOCKS / 2).forEach(i -> call("free", small[2 * i]));
                    return "freed";
                } else if (command.equals("check half")) {
                    IntStream.range(0, BLOCKS / 2).forEach(i -> expect(small[2 * i + 1], BLOCK, FILL, "a live block"));
                    return "sound";
                }
                call("madvise", own, 4 * MIB, 4 /* MADV_DONTNEED */);
                expect(own, 4 * MIB, (byte) 0, "zeros after MADV_DONTNEED");

                long grown = call("realloc", large, 400 * MIB);
                expect(grown, 40 * MIB, FILL, "realloc to keep the content");
                filled(grown + 360 * MIB, 40 * MIB);

                LongStream.of(small).forEach(block -> call("free", block));
                call("malloc_trim", 0);
                for (int i = 0; i < small.length; i++) {
                    expect(call("calloc", 1, BLOCK), BLOCK, (byte) 0, "zeros from calloc after a trim");
                }
                return "sound";
            });
        }
    }
}
