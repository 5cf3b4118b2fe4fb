// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary The engines, their options, and the older spellings of both
 * @library /test/lib
 * @run driver EngineOptionsTest
 */

import java.nio.file.Files;
import java.nio.file.Path;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class EngineOptionsTest {
    public static void main(String[] args) throws Exception {
        mistakesAndHelp();
        simulation();
        keepRunning();
        olderSpellings();
        directMap();
    }

    static void mistakesAndHelp() throws Exception {
        Check.contains(Launch.java("-XX:CRaCEngineOptions=help").run(0), "keep_running", "direct_map", "keep_pids");
        Check.contains(Launch.java("-XX:CRaCEngine=sim", "-XX:CRaCEngineOptions=help").run(0), "pause");
        Check.contains(Launch.java("-XX:CRaCEngineOptions=colour=red", "-version").run(1), "'colour'");
        Check.contains(Launch.java("-XX:CRaCEngineOptions=keep_running=maybe", "-version").run(1), "true or false");
        Check.contains(Launch.java("-XX:CRaCEngine=sim", "-XX:CRaCEngineOptions=colour", "-version").run(1), "'colour'");
        Check.contains(Launch.java("-XX:CRaCEngine=steam", "-version").run(1), "CRaCEngine is one of");
        Check.contains(Launch.java("-XX:CRaCHeapRelease=all", "-version").run(1), "CRaCHeapRelease is one of");
        Check.contains(Launch.java("-XX:CRaCEngine=warp", "-XX:CRaCMinPid=500", "-version").run(0), "Thaw");
    }

    static void simulation() throws Exception {
        try (Jvm jvm = Images.ready(Launch.checkpointTo("none").options("-XX:CREngine=simengine"), Probe.class)) {
            Check.equal("returned", jvm.ask("checkpoint"));
            Check.that(Long.parseLong(jvm.ask("restore-time")) > 0, "a restore time");
            Check.contains(jvm.jcmd(0, "JDK.checkpoint"), "simulated");
            Check.that(!Files.exists(Path.of("none")), "no image");
        }
    }

    static void keepRunning() throws Exception {
        Launch launch = Launch.checkpointTo("runs/%p-%g-%%").options(
            "-XX:CRaCEngineOptions=keep_running=true", "-XX:CRaCEngineOptions=print_command=true,log_level=2");
        try (Jvm jvm = Images.ready(launch, Probe.class)) {
            for (int generation = 1; generation <= 3; generation++) {
                jvm.ask("count");
                Check.equal("returned", jvm.ask("checkpoint"));
            }
            Check.contains(jvm.jcmd(0, "JDK.checkpoint"), "runs/" + jvm.pid() + "-4-%");
            Check.equal("-1", jvm.ask("restore-time"));
            Check.contains(jvm.output(), "/lib/criu dump ");
            Check.equal(0L, jvm.handle().children().count());

            try (Jvm copy = Launch.restoreFrom("runs/" + jvm.pid() + "-2-%").start()) {
                Check.equal("returned", copy.await("ANSWER:"));
                Check.equal("3", copy.ask("count"));
                copy.send("quit");
                copy.awaitExit(0);
            }
            // The copy has left the original's socket and counters alone.
            Check.that(Files.exists(Path.of("/tmp/.java_pid" + jvm.pid())), "the original's attach socket");
            Check.contains(Jvm.tool(0, "bin/jps"), jvm.pid() + " Probe");
        }
    }

    static void olderSpellings() throws Exception {
        Path link = Files.createSymbolicLink(Path.of("other-criu"), Path.of(Launch.jdkFile("lib/criu")));
        Launch launch = Launch.checkpointTo("%u/%t").options("-XX:CRaCEngine=criuengine", "-XX:CRaCEngineOptions=print_command")
            .env("CRAC_CRIU_LEAVE_RUNNING", "1").env("CRAC_CRIU_OPTS", "--timeout 50")
            .env("CRAC_CRIU_PATH", link.toAbsolutePath().toString());
        try (Jvm jvm = Images.ready(launch, Probe.class)) {
            String answer = jvm.jcmd(0, "JDK.checkpoint");
            Check.that(answer.matches("(?s).* [0-9a-f-]{36}/\\d{8}T\\d{6}Z: .*"), "a UUID and a time in " + answer);
            Check.contains(jvm.await("other-criu dump"), "--timeout 50");
            Check.equal("1", jvm.ask("count"));
        }
    }

    static void directMap() throws Exception {
        Images.ofProbe("image");
        for (boolean map : new boolean[] { true, false }) {
            try (Jvm copy = Launch.restoreFrom("image").options("-XX:CRaCEngineOptions=direct_map=" + map).start()) {
                Check.equal("2", copy.ask("count"));
                Check.equal(map, Files.readString(Path.of("/proc/" + copy.pid() + "/maps")).contains("/pages-"));
            }
        }
        Check.contains(Launch.restoreFrom("image").options("-XX:CRaCEngineOptions=colour").run(1), "'colour'");
    }
}
