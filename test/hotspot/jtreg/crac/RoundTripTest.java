// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary A JVM is checkpointed by jcmd, and each copy is the restore command's own process
 * @library /test/lib
 * @run driver RoundTripTest
 */

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class RoundTripTest {
    // Everything that a shell or an option parser could take for syntax.
    static final String IMAGE = "an 'image', \"quoted\"\n$here";

    public static void main(String[] args) throws Exception {
        takeCheckpoint();
        imageIsPrivate();
        threeCopiesRunAtOnce();
        copyEndsLikeAnyCommand();
        copyIsCheckpointedAgain();
    }

    static void takeCheckpoint() throws Exception {
        Launch launch = Launch.checkpointTo(IMAGE).options("-Dkept=old", "-Dchanged=old", "-Xlog:crac", "-XX:CRaCMayChange=CHANGED,KEPT,changed")
                              .env("KEPT", "old").env("CHANGED", "old");
        try (Jvm jvm = Images.ready(launch, Probe.class)) {
            Check.equal("1", jvm.ask("count"));
            Check.equal("old", jvm.ask("env CHANGED"));
            Check.equal("-1", jvm.ask("restore-time"));
            Check.contains(jvm.checkpoint(), "Checkpoint written to " + IMAGE, " MiB in ");
            Check.contains(jvm.output(), "[crac] Unmapped: heap");
            Check.lacks(jvm.output(), "SHUTDOWN HOOK");
            Check.that(!Files.exists(Path.of("/tmp/.java_pid" + jvm.pid())), "no attach socket left behind");
        }
    }

    static void imageIsPrivate() throws Exception {
        Check.that(Files.exists(Path.of(IMAGE, "core-crac.img")), "a core*.img for scripts");
        Check.equal("rwx------", PosixFilePermissions.toString(Files.getPosixFilePermissions(Path.of(IMAGE))));
        for (Path file : Images.files(IMAGE)) {
            Check.equal("rw-------", PosixFilePermissions.toString(Files.getPosixFilePermissions(file)));
        }
        String manifest = Files.readString(Path.of(IMAGE, "crac-manifest"));
        Check.contains(manifest, "Thaw CRaC image 4\n", " heap map\n", " metaspace map\n", " code map\n",
                       " malloc map\n", " stack stack\n", "/libjvm.so\n", "/lib/modules\n");
    }

    static Jvm restore(String value) throws Exception {
        return Launch.restoreFrom(IMAGE).options("-Dchanged=" + value).env("CHANGED", value).start();
    }

    static void threeCopiesRunAtOnce() throws Exception {
        long before = System.currentTimeMillis();
        try (Jvm a = restore("a"); Jvm b = restore("b=1 2"); Jvm c = restore("c")) {
            Jvm[] copies = { a, b, c };
            String[] values = { "a", "b=1 2", "c" };
            for (int i = 0; i < copies.length; i++) {
                Jvm copy = copies[i];
                copy.await("Restore: application callbacks");
                String pid = Long.toString(copy.pid());
                Check.equal("2", copy.ask("count"));
                Check.equal(pid, copy.ask("pid"));
                Check.equal(pid, copy.ask("bean-pid"));
                Check.equal("true", copy.ask("alive"));
                Check.equal("old", copy.ask("property kept"));
                Check.equal(values[i], copy.ask("property changed"));
                Check.equal("null", copy.ask("env KEPT"));
                Check.equal(values[i], copy.ask("env CHANGED"));
                Check.equal(values[i], copy.ask("shell echo $KEPT $CHANGED"));
                long restored = Long.parseLong(copy.ask("restore-time"));
                Check.that(before - 100 <= restored && restored <= System.currentTimeMillis(), "a fresh restore time");
                Check.equal(Long.toString(restored), copy.ask("start-time"));
                Check.contains(copy.jcmd(0, "VM.version"), "JDK 25");
            }
            Check.contains(Jvm.tool(0, "bin/jps"), a.pid() + " Probe", b.pid() + " Probe", c.pid() + " Probe");
        }
    }

    static void copyEndsLikeAnyCommand() throws Exception {
        try (Jvm copy = restore("")) {
            copy.send("exit 42");
            Check.contains(copy.awaitExit(42), "SHUTDOWN HOOK");
        }
        try (Jvm copy = restore("")) {
            copy.ask("count");
            copy.handle().destroy();
            Check.contains(copy.awaitExit(128 + 15), "SHUTDOWN HOOK");
        }
    }

    static void copyIsCheckpointedAgain() throws Exception {
        try (Jvm copy = Launch.restoreFrom(IMAGE).options("-XX:CRaCCheckpointTo=second").start()) {
            Check.equal("2", copy.ask("count"));
            Images.delete(IMAGE);
            copy.jcmd(0, "GC.run");
            copy.checkpoint();
        }
        for (int count = 3; count <= 4; count++) {
            try (Jvm copy = Launch.replacing("second").start()) {
                Check.equal(Integer.toString(count), copy.ask("count"));
                copy.checkpoint();
            }
            Check.equal(1, Images.named("second", "crac-plan").size());
        }
    }
}
