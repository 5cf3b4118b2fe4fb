// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary The flags and habits of other CRaC JDKs work, or say why they have nothing to do
 * @library /test/lib
 * @run driver OtherJdksTest
 */

import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;

import com.sun.management.HotSpotDiagnosticMXBean;
import jdk.test.lib.crac.Callbacks;
import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class OtherJdksTest {
    static final List<String> FLAGS = List.of(
        "+CRaCHeapErgonomics", "-CRaCHeapErgonomics", "+IgnoreCPUFeatures", "CRAllowedOpenFilePrefixes=/none", "+CRTrace",
        "-CRPrintResourcesOnCheckpoint", "+CRHeapDumpOnCheckpointException", "-CRPauseOnCheckpointError", "-CRaCKeepRunning",
        "-CRaCDirectMapImage", "+CRaCConcurrentMemoryLoading", "CRaCEngine=/opt/crac/lib/criuengine",
        "CRaCEngineOptions=legacy_criu,image_location=x,args=--no-mmap-page-image");

    public static void main(String[] args) throws Exception {
        flags();
        engines();
        optionsAtARestore();
        mainClasses();
        daemons();
        pausing();
    }

    static void flags() throws Exception {
        String[] all = FLAGS.stream().map(flag -> "-XX:" + flag).toArray(String[]::new);
        Files.writeString(Path.of("logging"), "handlers=java.util.logging.ConsoleHandler\n"
                                              + "java.util.logging.ConsoleHandler.level=ALL\njdk.crac.level=FINE");
        try (Jvm jvm = Launch.checkpointTo("image").options(all).options("-Djava.util.logging.config.file=logging").main(App.class).ready()) {
            jvm.checkpoint();
            Check.contains(jvm.output(), "-XX:+CRaCHeapErgonomics has nothing to do: an image", "legacy_criu has nothing to do",
                           "its engine criu takes its place", "Checkpoint ...", "beforeCheckpoint " + Callbacks.class.getName());
        }
        try (Jvm copy = Launch.restoreFrom("image").options(all).options("-XX:+CRTraceStartupTime").start()) {
            Check.equal("skip", copy.ask("flags"));
            Check.contains(copy.output(), "-XX:+CRTrace has nothing to do", "afterRestore " + Callbacks.class.getName());
            Check.that(copy.output().matches("(?s).*STARTUPTIME \\d+ restore-native.*STARTUPTIME \\d+ restore-finish.*"), "the phases");
            Check.lacks(Files.readString(Path.of("/proc/" + copy.pid() + "/maps")), "pages-");
        }
        try (Jvm copy = Launch.restoreFrom("image").options("-Djdk.crac.trace-startup-time", "-XX:+CRaCKeepRunning",
                                                             "-XX:CRaCCheckpointTo=next-%02g").start()) {
            copy.awaitRestore();
            Check.contains(copy.output(), "STARTUPTIME ");
            Check.contains(copy.jcmd(0, "JDK.checkpoint"), "next-02");
            copy.ask("flags");
        }
    }

    static void engines() throws Exception {
        for (String flag : List.of("-XX:+CRaCSkipCheckpoint", "-XX:CRaCEngine=/lib/libsimengine.so")) {
            try (Jvm jvm = Launch.checkpointTo("none").options(flag, "-XX:+CRaCKeepRunning").main(App.class).ready()) {
                Check.contains(jvm.jcmd(0, "JDK.checkpoint"), "no image was written");
                jvm.await("RESTORED");
            }
        }
        String help = Launch.java("-XX:CRaCEngineOptions=help=carry", "-version").run(0);
        Check.contains(help, "carry_limit");
        Check.lacks(help, "keep_running");

        try (Jvm held = Launch.checkpointTo("held").options("-XX:CRaCEngine=pause").main(App.class).ready()) {
            held.jcmd(0, "JDK.checkpoint");
            Check.equal(held.pid() + "\n", Files.readString(Path.of("held/pid")));
            Launch.restoreFrom("held").options("-XX:CRaCEngine=pause").run(0);
            held.await("RESTORED");
            Check.that(!Files.exists(Path.of("held/pid")), "no pid file");
        }
    }

    static void optionsAtARestore() throws Exception {
        Launch idle = Launch.restoreFrom("image").options("-XX:+NoSuchFlag", "-XX:+IgnoreUnrecognizedVMOptions", "-Xss2m", "-Xcomp",
                                                          "-verbose:gc", "--add-opens=java.base/java.lang=ALL-UNNAMED");
        String declaration = "-XX:CRaCMayChange=-Xss,-Xcomp,-verbose,--add-opens";
        Check.contains(idle.run(1), declaration);
        try (Jvm copy = idle.options(declaration).start()) {
            copy.awaitRestore();
            Check.lacks(copy.output(), "Warning");
        }
        Check.contains(Launch.restoreFrom("image").options("-XX:+CRaCIgnoreRestoreIfUnavailable", "-Xss2m").main(Other.class).run(0),
                       "starting normally", "the option -Xss is not as at the start");
        for (String option : List.of("--patch-module=java.base=x", "-Xbootclasspath/a:x", "--module-path=x", "-agentlib:jdwp=help")) {
            Check.contains(Launch.restoreFrom("image").options(option).run(1), option + " is not restore-settable");
        }
    }

    static void mainClasses() throws Exception {
        String fallBack = "-XX:+CRaCIgnoreRestoreIfUnavailable";
        Check.lacks(Launch.restoreFrom("image").options("-Dfail=true").main(Other.class).run(1), "OTHER");
        for (String option : List.of("-Dfail=true", fallBack)) {
            try (Jvm copy = Launch.restoreFrom("image").options(option, "-XX:-CRaCExitOnRestoreFailure").main(Other.class).start()) {
                copy.awaitRestore();
                Check.lacks(copy.output(), "OTHER");
            }
        }
        Check.contains(Launch.restoreFrom("missing").options(fallBack).main(Other.class).run(0), "OTHER false");
        try (Jvm copy = Launch.restoreFrom("image").main(Other.class).start()) {
            Check.equal("false", copy.await("OTHER"));
        }
    }

    static void daemons() throws Exception {
        try (Jvm copy = Launch.restoreFrom("image").start()) {
            Check.equal("true", copy.await("RESTORED"));
            copy.send("quit");
            copy.awaitExit(0);
        }
        // Here the new thread is all that is left of the application.
        Launch.checkpointTo("alone").main(Restarting.class).checkpoint();
        try (Jvm copy = Launch.restoreFrom("alone").start()) {
            copy.await(Console.READY);
            Check.equal("false", copy.ask("daemon"));
        }
    }

    static void pausing() throws Exception {
        try (Jvm jvm = Launch.checkpointTo("none").options("-XX:+CRaCPauseOnCheckpointError", "-Drefuse=true").main(App.class).ready()) {
            FutureTask<String> refusal = new FutureTask<>(jvm::refusedCheckpoint);
            Thread.ofPlatform().start(refusal);
            jvm.await("The checkpoint is paused");
            Check.contains(jvm.jcmd(0, "Thread.print"), "CRaC Checkpoint");
            Files.delete(Path.of("vm.paused." + jvm.pid()));
            Check.contains(refusal.get(), "no refusal");
        }
    }

    static class App {
        public static void main(String[] args) throws Exception {
            Callbacks.register(() -> Check.that(!Boolean.getBoolean("refuse"), "no refusal"), () -> {
                Thread waiting = new Thread(new FutureTask<>(new LinkedBlockingQueue<>()::take));
                waiting.start();
                System.out.println("RESTORED " + waiting.isDaemon());
                Check.that(!Boolean.getBoolean("fail"), "no failure");
            });
            Console.serve(_ -> ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).getVMOption("CheckCPUFeatures").getValue());
        }
    }

    static class Other {
        public static void main(String[] args) {
            System.out.println("OTHER " + new Thread().isDaemon());
        }
    }

    static class Restarting {
        public static void main(String[] args) throws Exception {
            Thread main = Thread.currentThread();
            CountDownLatch stop = new CountDownLatch(1);
            Callbacks.register(() -> {
                stop.countDown();
                main.join();
            }, () -> new Thread(new FutureTask<>(() -> {
                Console.serve(_ -> Thread.currentThread().isDaemon());
                return null;
            })).start());
            System.out.println(Console.READY);
            stop.await();
        }
    }
}
