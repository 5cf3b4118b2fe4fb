// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary The VM's log files need no rule, and each copy writes its own
 * @library /test/lib
 * @run driver LogFilesTest
 */

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class LogFilesTest {
    public static void main(String[] args) throws Exception {
        long original;
        try (Jvm jvm = Launch.checkpointTo("image").options("-XX:+UnlockDiagnosticVMOptions", "-XX:+LogCompilation", "-Xlog:gc:gc-%p.log")
                             .main(Collecting.class).ready()) {
            original = jvm.pid();
            jvm.checkpoint();
        }
        Files.delete(Path.of("gc-" + original + ".log"));
        try (Jvm first = Launch.restoreFrom("image").start(); Jvm second = Launch.restoreFrom("image").options("-Xlog:gc:new-%p.log").start()) {
            for (Jvm copy : List.of(first, second)) {
                finish(copy);
                Check.contains(Files.readString(Path.of("gc-" + copy.pid() + ".log")), "System.gc()");
                Check.that(count("hotspot_pid" + copy.pid() + ".log", "task") > 0, "compilations");
            }
            Check.contains(Files.readString(Path.of("new-" + second.pid() + ".log")), "System.gc()");
        }
        Check.that(!Files.exists(Path.of("gc-" + original + ".log")), "no log of the original");

        Launch.checkpointTo("plain").main(Collecting.class).checkpoint();
        try (Jvm copy = Launch.restoreFrom("plain").options("-XX:+UnlockDiagnosticVMOptions", "-XX:+LogVMOutput", "-XX:LogFile=vm.log").start()) {
            finish(copy);
            Check.equal(1, count("vm.log", "tty_done"));
        }
    }

    static void finish(Jvm copy) throws Exception {
        copy.ask("collect");
        copy.send("quit");
        copy.awaitExit(0);
    }

    static int count(String log, String element) throws Exception {
        return DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(new File(log)).getElementsByTagName(element).getLength();
    }

    static class Collecting {
        public static void main(String[] args) throws Exception {
            Console.serve(_ -> {
                System.gc();
                return "";
            });
        }
    }
}
