// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test id=serial
 * @summary Only live objects reach the image, whatever the heap's size and flags
 * @library /test/lib
 * @run driver/timeout=300 HeapReleaseTest -XX:+UseSerialGC
 */

/*
 * @test id=parallel
 * @library /test/lib
 * @run driver/timeout=300 HeapReleaseTest -XX:+UseParallelGC
 */

/*
 * @test id=g1
 * @library /test/lib
 * @run driver/timeout=300 HeapReleaseTest -XX:+UseG1GC
 */

/*
 * @test id=shenandoah
 * @library /test/lib
 * @run driver/timeout=300 HeapReleaseTest -XX:+UseShenandoahGC
 */

/*
 * @test id=z
 * @library /test/lib
 * @run driver/timeout=300 HeapReleaseTest -XX:+UseZGC
 */

import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class HeapReleaseTest {
    static final String[] FIXED = { "-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch", "-XX:+DisableExplicitGC",
                                    "-XX:+ExplicitGCInvokesConcurrent",
                                    // A debug build would overwrite the garbage by itself.
                                    "-XX:+IgnoreUnrecognizedVMOptions", "-XX:-ZapUnusedHeapArea" };

    public static void main(String[] args) throws Exception {
        String collector = args[0];
        // ZGC does not relocate a page when that frees none. So each of the two images may
        // keep the garbage of a small page, out of the 80 MB that are planted.
        long allowed = collector.equals("-XX:+UseZGC") ? 2 * (2 << 20) : 0;
        Check.that(deadBytesInImage(collector, "none", FIXED) > allowed + (1 << 20),
                   "the search to find garbage that was left");
        for (long dead : new long[] {
                deadBytesInImage(collector, "unmap", FIXED),
                deadBytesInImage(collector, "zero", FIXED),
                deadBytesInImage(collector, "auto", "-Xms16m", "-Xmx256m", "-XX:+UseCompactObjectHeaders") }) {
            Check.that(dead <= allowed, "no dead objects, but found " + dead + " bytes");
        }
    }

    static long deadBytesInImage(String collector, String release, String... flags) throws Exception {
        Launch launch = Launch.checkpointTo("image").options(collector, "-XX:CRaCHeapRelease=" + release).options(flags);
        long committed;
        try (Jvm jvm = Images.ready(launch, Churn.class)) {
            Check.equal("intact", jvm.ask("plant"));
            committed = Long.parseLong(jvm.ask("committed"));
            double size = Images.mebibytes(jvm.checkpoint());
            Check.that(release.equals("none") || size < 80, "a small image, not " + size + " MiB");
        }
        long dead = deadBytes();
        // In a copy, the unused memory of the next checkpoint is mapped from the image.
        try (Jvm copy = Launch.replacing("image").start()) {
            Check.that(Long.parseLong(copy.ask("committed")) >= committed * 0.95, "the heap to keep its size");
            Check.equal("intact", copy.ask("mutate"));
            Check.equal("intact", copy.ask("plant"));
            copy.checkpoint();
        }
        return dead + deadBytes();
    }

    static long deadBytes() throws Exception {
        long dead = 0;
        for (Path pages : Images.named("image", "pages-")) {
            ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(pages));
            // Registers and stacks may hold a few words. Arrays start on multiples of four bytes.
            for (int i = 0; i + 128 <= bytes.limit(); i += 4) {
                int run = 0;
                while (run < 128 && bytes.getLong(i + run) == Churn.DEAD) {
                    run += 8;
                }
                if (run == 128) {
                    dead += run;
                    i += run - 4;
                }
            }
        }
        return dead;
    }
}
