// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary What happens to a JVM during its checkpoint does not happen again in every copy
 * @library /test/lib
 * @run driver InterferenceTest
 */

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.concurrent.CompletableFuture;

import jdk.crac.Context;
import jdk.crac.Core;
import jdk.crac.Resource;
import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class InterferenceTest {
    public static void main(String[] args) throws Exception {
        secondRequest();
        signal();
    }

    static void secondRequest() throws Exception {
        try (Jvm jvm = Images.ready(Launch.checkpointTo("image"), App.class)) {
            CompletableFuture<Void> second = CompletableFuture.runAsync(() -> {
                try {
                    jvm.await("WAITING");
                    jvm.refusedCheckpoint();
                } catch (Exception e) {
                    throw new AssertionError(e);
                }
            });
            jvm.checkpoint();
            second.join();
        }
        try (Jvm copy = Launch.restoreFrom("image").start()) {
            copy.awaitRestore();
            Check.equal("1", copy.ask("count"));
        }
    }

    static void signal() throws Exception {
        // The engine runs this in CRIU's place, at the safepoint.
        Path script = Files.writeString(Path.of("criu"), """
            #!/bin/sh
            for argument; do case $argument in --tree=*) kill "${argument#*=}";; esac; done
            exec '%s' "$@"
            """.formatted(Launch.jdkFile("lib/criu")));
        Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwx------"));
        String manifest = Files.readString(Path.of("image/crac-manifest"));

        Launch launch = Launch.checkpointTo("image").options("-Xlog:crac", "-XX:CRaCEngineOptions=criu_location=./criu");
        try (Jvm jvm = Images.ready(launch, Probe.class)) {
            jvm.refusedCheckpoint();
            Check.contains(jvm.awaitExit(128 + 15), "got a signal to end", "SHUTDOWN HOOK");
        }
        Check.equal(manifest, Files.readString(Path.of("image/crac-manifest")));
    }

    /** Goes on with its checkpoint once a second request waits. */
    static class App implements Resource {
        static final App RESOURCE = new App();

        @Override
        public void beforeCheckpoint(Context<? extends Resource> context) {
            System.out.println("WAITING");
            while (Thread.getAllStackTraces().keySet().stream().noneMatch(
                    thread -> thread.getName().equals("CRaC Checkpoint") && thread.getState() == Thread.State.WAITING)) {
                Thread.yield();
            }
        }

        @Override
        public void afterRestore(Context<? extends Resource> context) { }

        public static void main(String[] args) throws Exception {
            Core.getGlobalContext().register(RESOURCE);
            Probe.main(args);
        }
    }
}
