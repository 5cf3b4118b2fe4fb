// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test id=pools
 * @summary Pools, the user, agents and the working directory follow a copy's command
 * @library /test/lib
 * @run driver OwnSettingsTest pools
 */

/*
 * @test id=user
 * @summary Pools, the user, agents and the working directory follow a copy's command
 * @library /test/lib
 * @run driver OwnSettingsTest user
 */

/*
 * @test id=agent
 * @summary Pools, the user, agents and the working directory follow a copy's command
 * @library /test/lib
 * @run driver OwnSettingsTest agent
 */

/*
 * @test id=directory
 * @summary Pools, the user, agents and the working directory follow a copy's command
 * @library /test/lib
 * @run driver OwnSettingsTest directory
 */

import java.io.File;
import java.lang.instrument.Instrumentation;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

import jdk.management.VirtualThreadSchedulerMXBean;
import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;
import jdk.test.lib.crac.Namespaces;
import jtreg.SkippedException;

public class OwnSettingsTest {
    static final String IMAGE = Path.of("image").toAbsolutePath().toString();

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "pools" -> pools();
            case "user" -> user();
            case "agent" -> agent();
            default -> directory();
        }
    }

    static void pools() throws Exception {
        int all = Runtime.getRuntime().availableProcessors();
        if (all < 2) {
            throw new SkippedException("there is only one processor");
        }
        String allowed = Files.readAllLines(Path.of("/proc/self/status")).stream().filter(line -> line.startsWith("Cpus_allowed_list"))
                              .findAny().orElseThrow();
        String[] one = { "taskset", "-c", allowed.split("\\D+")[1] };
        String many = Math.max(all - 1, 1) + " " + all;
        Launch.checkpointTo(IMAGE).under(one).main(App.class).checkpoint();
        Check.equal(many, Launch.restoreFrom(IMAGE).ask("pools"));
        Launch.checkpointTo(IMAGE).main(App.class).checkpoint();
        Check.equal("1 1", Launch.restoreFrom(IMAGE).under(one).ask("pools"));
        Check.equal(many, Launch.restoreFrom(IMAGE).ask("pools"));
        Launch.checkpointTo(IMAGE).options("-Djava.util.concurrent.ForkJoinPool.common.parallelism=" + (all - 1),
                                           "-Djdk.virtualThreadScheduler.parallelism=" + all).main(App.class).checkpoint();
        Check.equal(many, Launch.restoreFrom(IMAGE).under(one).ask("pools"));
    }

    static void user() throws Exception {
        Launch.checkpointTo(IMAGE).main(App.class).checkpoint();
        for (String uid : List.of("1", "54321")) {
            String[] asUser = Namespaces.unshare("--map-user=" + uid);
            Check.equal(Launch.java().under(asUser).env("HOME", "/elsewhere").main(App.class).ask("user"),
                        Launch.restoreFrom(IMAGE).under(asUser).env("HOME", "/elsewhere").ask("user"));
        }
        Launch.checkpointTo(IMAGE).options("-Duser.home=/chosen").main(App.class).checkpoint();
        Check.equal("? /chosen", Launch.restoreFrom(IMAGE).under(Namespaces.unshare("--map-user=54321")).ask("user"));
    }

    static void agent() throws Exception {
        Launch.checkpointTo(IMAGE).main(App.class).checkpoint();
        Path other = Files.createDirectory(Path.of("other dir"));
        for (String attribute : List.of("Agent-Class", "Premain-Class")) {
            Manifest manifest = new Manifest();
            manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
            manifest.getMainAttributes().putValue(attribute, Agent.class.getName());
            new JarOutputStream(Files.newOutputStream(other.resolve(attribute + ".jar")), manifest).close();
        }
        String agent = "-javaagent:Agent-Class.jar=a b";
        try (Jvm copy = Launch.restoreFrom(IMAGE).in(other).options(agent, "-XX:CRaCCheckpointTo=next").start()) {
            Check.equal("[a b true]", copy.ask("agents"));
            Check.lacks(copy.output(), "WARNING");
            copy.checkpoint();
        }
        Check.equal("[a b true]", Launch.restoreFrom("next").in(other).options(agent).ask("agents"));
        Check.contains(Launch.restoreFrom(IMAGE).in(other).options("-javaagent:Agent-Class.jar=fail").run(1), "has failed to start");
        Check.contains(Launch.restoreFrom(IMAGE).in(other).options("-javaagent:Premain-Class.jar").run(1), "names an Agent-Class");
        Check.contains(Launch.restoreFrom(IMAGE).options("-javaagent:missing.jar").run(1), "-javaagent:missing.jar");
    }

    public static class Agent {
        static final List<String> STARTS = new ArrayList<>();

        public static void agentmain(String options, Instrumentation instrumentation) {
            Check.that(!options.equals("fail"), "other options");
            STARTS.add(options + " " + instrumentation.isModifiableClass(App.class));
        }
    }

    static void directory() throws Exception {
        Path built = Files.createDirectory(Path.of("built")).toRealPath(), used = Files.createDirectory(Path.of("used")).toRealPath();
        String[] withUmask = { "sh", "-c", "umask 077; exec \"$@\"", "sh" };
        Launch.checkpointTo(IMAGE).in(built).under("sh", "-c", "umask 022; exec \"$@\"", "sh").main(App.class).checkpoint();
        Check.equal(List.of(built, built, built, "rw-r--r--").toString(), Launch.restoreFrom(IMAGE).in(used).under(withUmask).ask("write"));
        try (Jvm copy = Launch.restoreFrom(IMAGE).in(used).main(Agent.class).start()) {
            copy.await("runs in the image's working directory " + built + ", not in " + used);
        }

        Files.move(built, Path.of("gone"));
        Check.contains(Launch.restoreFrom(IMAGE).in(used).run(1), "its working directory " + built);
        Check.equal(List.of(used, used, used, "rw-------").toString(),
                    Launch.restoreFrom(IMAGE).in(used).under(withUmask).options("-XX:CRaCWorkingDirectory=command").ask("write"));
        Check.that(Files.exists(used.resolve("written")), "the file in the command's directory");
    }

    static class App {
        static String pools() {
            return ForkJoinPool.getCommonPoolParallelism() + " "
                + ManagementFactory.getPlatformMXBean(VirtualThreadSchedulerMXBean.class).getParallelism();
        }

        public static void main(String[] args) throws Exception {
            Thread.ofVirtual().start(App::pools).join();
            Console.serve(command -> switch (command) {
                case "pools" -> pools();
                case "user" -> System.getProperty("user.name") + " " + System.getProperty("user.home");
                case "agents" -> Agent.STARTS;
                default -> List.of(System.getProperty("user.dir"), new File("").getAbsolutePath(), Path.of("").toAbsolutePath(),
                                   PosixFilePermissions.toString(Files.getPosixFilePermissions(Files.createFile(Path.of("written")))));
            });
        }
    }
}
