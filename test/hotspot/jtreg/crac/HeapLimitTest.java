// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test id=G1
 * @summary A copy's heap has the limit of its own command
 * @library /test/lib
 * @run driver HeapLimitTest G1
 */

/*
 * @test id=Serial
 * @summary A copy's heap has the limit of its own command
 * @library /test/lib
 * @run driver HeapLimitTest Serial
 */

/*
 * @test id=Parallel
 * @summary A copy's heap has the limit of its own command
 * @library /test/lib
 * @run driver HeapLimitTest Parallel
 */

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class HeapLimitTest {
    static final int LIVE = 40;

    public static void main(String[] args) throws Exception {
        // With an overhead limit, a heap that has just been full may give up early.
        String[] collector = { "-XX:+Use" + args[0] + "GC", "-XX:-UseGCOverheadLimit" };
        // The first has committed all of its heap. In the second, the live objects outgrow the old generation.
        for (String heap : List.of("-Xms512m", "-Xmn300m")) {
            Launch.checkpointTo("image").options(collector).options("-Xmx512m", heap, "-XX:InitialHeapSize=" + (heap.contains("ms") ? "512m" : "310m"))
                  .main(Filler.class).checkpoint();
            assertLimit(128, Launch.restoreFrom("image").options("-Xmx128m"));
        }
        assertLimit(512, Launch.restoreFrom("image"));
        Check.contains(Launch.restoreFrom("image").options("-Xmx32m").run(1), "a heap of 32 MiB is too small for the 4");
        Check.contains(Launch.restoreFrom("image").options("-Xmx1g").run(1), "the image has reserved only 512 MiB");
        Check.contains(Launch.restoreFrom("image").options("-Xmx1x").run(1), "Invalid maximum heap size");
        try (Jvm copy = Launch.restoreFrom("image").options("-Xmx96m", "-XX:CRaCCheckpointTo=small").start()) {
            assertLimit(96, copy);
            copy.checkpoint();
        }
        assertLimit(96, Launch.restoreFrom("small"));
        assertLimit(256, Launch.restoreFrom("small").options("-XX:MaxHeapSize=256m"));

        try (Jvm original = Launch.checkpointTo("limited").options(collector).options("-XX:MaxRAM=1g", "-XX:CRaCMaxHeapSizeBeforeCheckpoint=96m")
                                  .main(Filler.class).ready()) {
            assertLimit(96, original);
            original.checkpoint();
        }
        assertLimit(256, Launch.restoreFrom("limited"));
        Check.contains(assertLimit(256, Launch.restoreFrom("limited").options("-XX:MaxRAMPercentage=50")), "gets 256 MiB and not 512");
        assertLimit(128, Launch.restoreFrom("limited").options("-XX:MaxRAMPercentage=12.5"));
    }

    static String assertLimit(int mib, Launch launch) throws Exception {
        try (Jvm jvm = launch.start()) {
            assertLimit(mib, jvm);
            return jvm.output();
        }
    }

    static void assertLimit(int mib, Jvm jvm) throws Exception {
        // Parallel keeps up to a third of its young generation for survivors, twice.
        for (String what : List.of("max", "pools", "small", "large", "committed")) {
            int answer = Integer.parseInt(jvm.ask(what));
            int most = what.equals("pools") ? mib * 9 / 8 : mib;
            Check.that(answer <= most && answer > mib / 2, what + " of about " + mib + " MiB, not " + answer);
        }
    }

    static class Filler {
        static final List<byte[]> KEPT = new ArrayList<>();

        static long fill(int size) {
            List<byte[]> more = new ArrayList<>();
            try {
                while (true) {
                    more.add(new byte[size]);
                }
            } catch (OutOfMemoryError e) {
                return (long) more.size() * size + (LIVE << 20);
            }
        }

        public static void main(String[] args) throws Exception {
            for (int i = 0; i < LIVE * 100; i++) {
                KEPT.add(new byte[(1 << 20) / 100]);
            }
            Console.serve(command -> switch (command) {
                case "max" -> Runtime.getRuntime().maxMemory();
                case "small" -> fill(30_000);
                case "large" -> fill((3 << 20) - 100);
                case "committed" -> ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getCommitted();
                default -> ManagementFactory.getMemoryPoolMXBeans().stream().filter(pool -> pool.getType().name().equals("HEAP"))
                                            .mapToLong(pool -> pool.getUsage().getMax()).sum();
            } >> 20);
        }
    }
}
