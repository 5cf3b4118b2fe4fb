// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary A callbacks-only checkpoint holds any JVM until it is resumed, and bad use is harmless
 * @library /test/lib
 * @run driver/timeout=300 HeldJvmTest
 */

import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;

import jdk.crac.Context;
import jdk.crac.Core;
import jdk.crac.Resource;
import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class HeldJvmTest {
    static final String[] HOLD = { "JDK.checkpoint", "mode=callbacks" };

    public static void main(String[] args) throws Exception {
        try (Jvm jvm = Images.ready(Launch.java(), App.class)) {
            holdAndResume(jvm);
            failingCallback(jvm);
            timeout(jvm);
            killedJcmd(jvm);
            jvm.jcmd(0, HOLD);
            jvm.handle().destroy();
            jvm.awaitExit(128 + 15);
        }
        pauseEngine("-XX:CRaCEngine=pause");
        pauseEngine("-XX:CRaCEngine=sim", "-XX:CRaCEngineOptions=pause=true");
    }

    static void holdAndResume(Jvm jvm) throws Exception {
        Check.contains(jvm.jcmd(1, "JDK.restore"), "not held");
        Check.contains(jvm.jcmd(1, "JDK.checkpoint", "mode=other"), "'engine' or 'callbacks'");
        Check.contains(jvm.jcmd(0, HOLD), "Zeroed: heap", "held");
        jvm.await("BEFORE");
        long ticks = Files.size(Path.of("ticks"));

        Check.contains(jvm.jcmd(1, HOLD), "held");
        Check.contains(jvm.jcmd(1, "Thread.print"), "held");
        Check.contains(jvm.jcmd(1, "JDK.restore", "colour=red"), "'colour=red'", "still held");
        Check.equal(ticks, Files.size(Path.of("ticks")));

        Check.contains(jvm.jcmd(0, "JDK.restore", "-Dp='a b'", "env=V=c=d", "entropy=1234"), "resumed");
        Check.equal("a b c=d", jvm.await("AFTER"));
        Check.equal("serving", jvm.ask("check"));
    }

    static void failingCallback(Jvm jvm) throws Exception {
        jvm.ask("fail before");
        Check.contains(jvm.jcmd(1, HOLD), "IllegalStateException: fail before");
        jvm.ask("fail after");
        jvm.jcmd(0, HOLD);
        Check.contains(jvm.jcmd(1, "JDK.restore"), "RestoreException", "IllegalStateException: fail after");
        Check.equal("serving", jvm.ask("check"));
    }

    static void timeout(Jvm jvm) throws Exception {
        jvm.jcmd(0, "JDK.checkpoint", "mode=callbacks", "timeout=1");
        jvm.await("No JDK.restore came within 1 s");
        jvm.await("AFTER");
    }

    static void killedJcmd(Jvm jvm) throws Exception {
        jvm.ask("block");
        Process jcmd = new ProcessBuilder(Launch.jdkFile("bin/jcmd"), Long.toString(jvm.pid()), HOLD[0], HOLD[1]).start();
        jvm.await("BEFORE");
        jcmd.destroyForcibly().waitFor();
        jvm.send("unblock");
        jvm.await("AFTER");
        Check.contains(jvm.jcmd(1, "JDK.restore"), "not held");
    }

    static void pauseEngine(String... flags) throws Exception {
        try (Jvm jvm = Images.ready(Launch.checkpointTo("paused").options(flags), App.class)) {
            jvm.jcmd(0, "JDK.checkpoint");
            Launch.restoreFrom("paused").options("-Dp=first").env("V", "one").run(0);
            Check.equal("first one", jvm.await("AFTER"));
            Check.contains(Launch.restoreFrom("paused").run(1), "holds no image");

            jvm.send("checkpoint");
            while (!Files.exists(Path.of("paused/crac-resume"))) {
                Check.that(jvm.handle().isAlive(), "the JVM to be held");
                Thread.yield();
            }
            Check.contains(Launch.restoreFrom("paused").options("-XX:+UseCompactObjectHeaders", "-Dp=second").run(1), "not restore-settable");
            Check.equal("second one", jvm.await("AFTER"));
        }
    }

    static class App implements Resource {
        static final App RESOURCE = new App();
        static final Semaphore unblocked = new Semaphore(0);
        static final AtomicLong ticks = new AtomicLong();
        static volatile String command = "";

        @Override
        public void beforeCheckpoint(Context<? extends Resource> context) {
            String mode = command;
            System.out.println("BEFORE");
            if (mode.equals("block")) {
                unblocked.acquireUninterruptibly();
            } else if (mode.equals("fail before")) {
                throw new IllegalStateException(mode);
            }
        }

        @Override
        public void afterRestore(Context<? extends Resource> context) {
            System.out.println("AFTER " + System.getProperty("p") + " " + System.getenv("V"));
            if (command.equals("fail after")) {
                throw new IllegalStateException(command);
            }
        }

        public static void main(String[] args) throws Exception {
            Core.getGlobalContext().register(RESOURCE);
            // Neither of these would pass a checkpoint that writes an image.
            ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
            var file = Files.newOutputStream(Path.of("ticks"));
            Thread.ofPlatform().daemon().start(() -> {
                try {
                    for (;; Thread.sleep(5)) {
                        file.write((int) ticks.incrementAndGet());
                    }
                } catch (Exception e) {
                    throw new AssertionError(e);
                }
            });
            Console.serve(line -> {
                command = line;
                switch (line) {
                    case "unblock" -> unblocked.release();
                    case "checkpoint" -> Core.checkpointRestore();
                    default -> { }
                }
                for (long start = ticks.get(); ticks.get() == start; ) {
                    Thread.yield();
                }
                return socket.isClosed() ? "closed" : "serving";
            });
        }
    }
}
