// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary Checkpoints with Epsilon, with an AOT cache and with huge pages
 * @library /test/lib
 * @build Churn
 * @run driver/timeout=300 SpecialHeapsTest epsilon
 * @run driver/timeout=300 SpecialHeapsTest aot
 */

/*
 * @test id=huge-pages
 * @library /test/lib
 * @run driver SpecialHeapsTest huge-pages
 */

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.spi.ToolProvider;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;
import jtreg.SkippedException;

public class SpecialHeapsTest {
    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "epsilon" -> epsilon();
            case "aot" -> aotCache();
            default -> hugePages();
        }
    }

    static void checkpointAndVerify(Jvm jvm) throws Exception {
        try (jvm) {
            jvm.checkpoint();
        }
        try (Jvm copy = Launch.restoreFrom("image").start()) {
            Check.equal("intact", copy.ask("mutate"));
        }
    }

    static void epsilon() throws Exception {
        checkpointAndVerify(Images.ready(Launch.checkpointTo("image").options(
            "-XX:+UnlockExperimentalVMOptions", "-XX:+UseEpsilonGC", "-Xmx1g"), Churn.class));
    }

    static void aotCache() throws Exception {
        // An AOT cache takes classes from jars only.
        ToolProvider jar = ToolProvider.findFirst("jar").orElseThrow();
        for (String folder : System.getProperty("test.class.path").split(":")) {
            if (Files.isDirectory(Path.of(folder))) {
                jar.run(System.out, System.err, Files.exists(Path.of("app.jar")) ? "uf" : "cf", "app.jar", "-C", folder, ".");
            }
        }
        try (Jvm training = Launch.java("-XX:AOTCacheOutput=app.aot", "-cp", "app.jar", "Churn").start()) {
            training.send("quit");
            training.awaitExit(0);
        }
        Jvm jvm = Launch.checkpointTo("image").options("-XX:AOTCache=app.aot", "-XX:AOTMode=on", "-cp", "app.jar", "Churn").start();
        jvm.await(Console.READY);
        checkpointAndVerify(jvm);
    }

    static void hugePages() throws Exception {
        Launch launch = Launch.checkpointTo("image").options("-XX:+UseG1GC", "-XX:+UseTransparentHugePages", "-Xms1g", "-Xmx1g");
        try (Jvm jvm = Images.ready(launch, Churn.class)) {
            if (Images.kibibytes(jvm, "AnonHugePages") == 0) {
                throw new SkippedException("this machine gives no transparent huge pages");
            }
            jvm.checkpoint();
        }
        try (Jvm copy = Launch.restoreFrom("image").start()) {
            copy.awaitRestore();
            Check.that(Images.kibibytes(copy, "AnonHugePages") >= 8 << 10, "the live heap in huge pages");
            Check.that(Images.kibibytes(copy, "Rss") < 200 << 10, "the empty heap to be untouched");
            Check.equal("intact", copy.ask("mutate"));
        }
    }
}
