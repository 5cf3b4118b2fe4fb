// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test id=serial
 * @summary A JVM that allocates all the time goes through checkpoints and restores, with heap verification
 * @library /test/lib
 * @run driver/timeout=1800 CyclesTest -XX:+UseSerialGC
 */

/*
 * @test id=parallel
 * @library /test/lib
 * @run driver/timeout=1800 CyclesTest -XX:+UseParallelGC
 */

/*
 * @test id=g1
 * @library /test/lib
 * @run driver/timeout=1800 CyclesTest -XX:+UseG1GC
 */

/*
 * @test id=shenandoah
 * @library /test/lib
 * @run driver/timeout=1800 CyclesTest -XX:+UseShenandoahGC -XX:+ShenandoahVerify
 */

/*
 * @test id=z
 * @library /test/lib
 * @run driver/timeout=1800 CyclesTest -XX:+UseZGC -XX:+ZVerifyRoots -XX:+ZVerifyObjects -XX:+ZVerifyMarking
 */

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class CyclesTest {
    // The long run is for the build that has the assertions.
    static final int CYCLES = System.getProperty("jdk.debug").equals("release") ? 3 : 20;

    public static void main(String[] flags) throws Exception {
        Launch launch = Launch.checkpointTo("image")
            .options("-XX:+UnlockDiagnosticVMOptions", "-XX:+VerifyBeforeGC", "-XX:+VerifyAfterGC", "-Xms64m", "-Xmx192m")
            .options(flags);
        try (Jvm jvm = Images.ready(launch, Churn.class)) {
            jvm.ask("busy");
            jvm.checkpoint();
        }
        for (int cycle = 1; cycle <= CYCLES; cycle++) {
            String release = "-XX:CRaCHeapRelease=" + (cycle % 2 == 0 ? "unmap" : "zero");
            try (Jvm copy = Launch.replacing("image").options(release).start()) {
                Check.equal("intact", copy.ask("verify"));
                Check.equal("intact", copy.ask("mutate"));
                copy.checkpoint();
            }
        }
    }
}
