// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary System.zero_unused_memory works on any JVM, and makes no memory resident
 * @library /test/lib
 * @run driver/timeout=300 ZeroUnusedMemoryTest
 */

import java.util.List;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class ZeroUnusedMemoryTest {
    public static void main(String[] args) throws Exception {
        for (String collector : List.of("Serial", "Parallel", "G1", "Shenandoah", "Z")) {
            try (Jvm jvm = Images.ready(Launch.java("-XX:+Use" + collector + "GC", "-Xms2g", "-Xmx2g"), Churn.class)) {
                // A collection touches memory of its own.
                jvm.jcmd(0, "GC.run");
                Check.equal("intact", jvm.ask("mutate"));
                long before = Images.kibibytes(jvm, "Rss");

                Check.that(zeroedHeap(jvm) > 20, "the garbage to be zeroed");
                Check.that(Images.kibibytes(jvm, "Rss") < before + (64 << 10), "the untouched heap to stay untouched");
                Check.equal("intact", jvm.ask("mutate"));
            }
        }
    }

    static double zeroedHeap(Jvm jvm) throws Exception {
        String report = jvm.jcmd(0, "System.zero_unused_memory");
        Check.contains(report, "metaspace", "code cache");
        return Double.parseDouble(report.replaceAll("(?s).*Zeroed: heap ([0-9.]+) MiB.*", "$1"));
    }
}
