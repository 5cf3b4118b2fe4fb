// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary Everything that can be on the command line of a restore
 * @library /test/lib
 * @build Probe
 * @run driver RestoreCommandTest
 */

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class RestoreCommandTest {
    static final String RESTORE = "-XX:CRaCRestoreFrom=image";
    static final String[] ORIGINAL = { "-Xmx64m", "-XX:+UseSerialGC", "-ea", "-XX:-CRaCResetStartTime" };

    public static void main(String[] args) throws Exception {
        Images.ofProbe("image", ORIGINAL);
        sourcesOfOptions();
        flags();
        mainClasses();
        repeatedJar();
        fallback();
        childrenStartNormally();
    }

    /** Returns what the copy has printed. */
    static String expectCopy(Launch launch, String property) throws Exception {
        try (Jvm copy = launch.start()) {
            copy.awaitRestore();
            Check.equal("2", copy.ask("count"));
            Check.equal(property, copy.ask("property p"));
            Check.lacks(copy.output(), Console.READY);
            return copy.output();
        }
    }

    static void sourcesOfOptions() throws Exception {
        Files.writeString(Path.of("args"), "# restore\r\n" + RESTORE + "\r\n\"-Dp=a b\"\r\n");
        Files.writeString(Path.of("options"), RESTORE + "\n'-Dp=from file'\n");
        Files.writeString(Path.of("flags"), "# restore\nCRaCRestoreFrom=image\n");
        expectCopy(Launch.java("@args"), "a b");
        expectCopy(Launch.java("-XX:VMOptionsFile=options"), "from file");
        expectCopy(Launch.java("-XX:Flags=flags"), "null");
        expectCopy(Launch.java().env("JDK_JAVA_OPTIONS", RESTORE + " -Dp=launcher"), "launcher");
        expectCopy(Launch.java("-Dp=line").env("JAVA_TOOL_OPTIONS", RESTORE + " -Dp='tool options'"), "line");
        expectCopy(Launch.java("-XX:CRaCRestoreFrom=other", "-Dp=line").env("_JAVA_OPTIONS", RESTORE + " -Dp=last"), "last");
    }

    static void flags() throws Exception {
        expectCopy(Launch.java(RESTORE, "-Xmx65536k", "-XX:MaxHeapSize=64M", "-XX:-UseG1GC"), "null");
        Check.contains(Launch.java(RESTORE, "-XX:+UseG1GC").run(1), "UseG1GC is not restore-settable");
        Check.contains(Launch.java(RESTORE, "-Xmx128m").run(1), "-Xmx128m is not restore-settable");
        Check.contains(Launch.java(RESTORE, "-XX:+NoSuchFlag").run(1), "Unrecognized VM option '+NoSuchFlag'");
        Check.contains(Launch.java(RESTORE, "-XX:MaxHeapFreeRatio=200").run(1), "MaxHeapFreeRatio");
        Check.contains(Launch.java(RESTORE, "-XX:CRaCCheckpointTo=a%x").run(1), "must be followed by");
        expectCopy(Launch.java(RESTORE, "-Xlog:disable"), "null");

        try (Jvm copy = Launch.java(RESTORE, "-XX:+HeapDumpOnOutOfMemoryError", "-XX:HeapDumpPath=dumps").start()) {
            copy.awaitRestore();
            Check.that(Long.parseLong(copy.ask("start-time")) < Long.parseLong(copy.ask("restore-time")),
                       "the original start time");
            Check.contains(copy.jcmd(0, "VM.flags"), "-XX:+HeapDumpOnOutOfMemoryError", "-XX:HeapDumpPath=dumps");
        }
    }

    static void mainClasses() throws Exception {
        try (Jvm copy = Launch.java(RESTORE).main(Second.class, "a b", "-Dc").start()) {
            Check.equal("[a b, -Dc] on CRaC Checkpoint", copy.await("SECOND"));
            Check.equal("2", copy.ask("count"));
        }
        try (Jvm copy = Launch.java(RESTORE, "NoSuchClass").start()) {
            copy.await("RestoreException");
            copy.await("ClassNotFoundException: NoSuchClass");
            Check.equal("2", copy.ask("count"));
        }
        expectCopy(Launch.checkpointTo("image").options(ORIGINAL).options(RESTORE).main(Probe.class), "null");
        Check.contains(Launch.java(RESTORE, "-ea").main(Probe.class, "new").run(1), "the arguments are not those of the start");
    }

    static void repeatedJar() throws Exception {
        Files.writeString(Path.of("manifest"), "Main-Class: Probe\nClass-Path: "
            + System.getProperty("test.class.path").replace(":", "/\n  ") + "/\n");
        for (String jar : List.of("probe.jar", "other.jar")) {
            ToolProvider.findFirst("jar").orElseThrow().run(System.out, System.err, "cfm", jar, "manifest");
        }
        String[] command = { "-XX:CRaCCheckpointTo=of-jar", "-XX:CRaCRestoreFrom=of-jar",
                             "-XX:+CRaCIgnoreRestoreIfUnavailable", "-jar", "probe.jar", "argument" };
        try (Jvm jvm = Launch.java(command).start()) {
            jvm.await(Console.READY);
            jvm.ask("count");
            jvm.checkpoint();
        }
        expectCopy(Launch.java(command), "null");
        expectCopy(Launch.restoreFrom("of-jar").options("-jar", Path.of("probe.jar").toAbsolutePath().toString(), "argument"), "null");
        Check.contains(Launch.restoreFrom("of-jar").options("-jar", "other.jar", "argument").run(1), "cannot also run other.jar");
    }

    static void fallback() throws Exception {
        Launch launch = Launch.restoreFrom("missing").options("-XX:+CRaCIgnoreRestoreIfUnavailable", "-Dp=normal");
        try (Jvm jvm = Images.ready(launch, Probe.class)) {
            Check.equal(2L, jvm.output().lines().count());
            Check.contains(jvm.output(), "starting normally", "missing", "No such file");
            Check.equal("normal", jvm.ask("property p"));
        }
        try (Jvm jvm = Images.ready(Launch.java(RESTORE, "-XX:+CRaCIgnoreRestoreIfUnavailable", "-ea", "-Xmx128m"), Probe.class)) {
            Check.contains(jvm.output(), "starting normally", "-Xmx128m is not restore-settable");
            Check.equal("1", jvm.ask("count"));
        }
    }

    static void childrenStartNormally() throws Exception {
        for (String variable : List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS")) {
            try (Jvm copy = Launch.java().env(variable, RESTORE).start()) {
                copy.awaitRestore();
                Check.contains(copy.ask("shell '" + Launch.jdkFile("bin/java") + "' -cp '"
                                        + System.getProperty("test.class.path") + "' 'RestoreCommandTest$Second' child"),
                               "SECOND [child] on main");
                Check.contains(copy.ask("shell '" + Launch.jdkFile("bin/jcmd") + "' $PPID VM.version"), "JDK 25");
            }
        }
        Check.contains(Launch.java("-version").env("JAVA_TOOL_OPTIONS", RESTORE).run(0), "Thaw");
    }

    static class Second {
        void main(String[] args) {
            System.out.println("SECOND " + List.of(args) + " on " + Thread.currentThread().getName());
        }
    }
}
