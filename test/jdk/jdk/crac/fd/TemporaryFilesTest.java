// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary An image carries the JVM's temporary files, and no copy takes them from another
 * @library /test/lib
 * @run driver TemporaryFilesTest
 */

import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.Stream;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class TemporaryFilesTest {
    static final String[] CREATE = {
        "mkdir tmp/work/empty", "save tmp/work/page one", "symlink tmp/work/link page", "save tmp/library code",
        "open tmp/library r", "map tmp/library r", "close tmp/library", "delete-on-exit tmp/library",
        "save marked two", "delete-on-exit marked", "save unmarked three" };
    static final String[] REMOVE = { "delete tmp/work/empty", "delete tmp/work/page", "delete tmp/work/link", "delete tmp/work" };

    public static void main(String[] args) throws Exception {
        Files.createDirectory(Path.of("tmp"));
        Files.writeString(Path.of("tmp/foreign"), "not the JVM's");
        Filer.checkpoint(launch(), CREATE);
        Check.lacks(Files.readString(Path.of("image/crac-manifest")), "foreign", "unmarked");
        oneAfterAnother();
        atOnce();
        training();
        wrongOccupants();
        originalThatGoesOn();
        limit();
    }

    static Launch launch(String... options) {
        return Launch.checkpointTo("image").options("-Djava.io.tmpdir=tmp").options(options);
    }

    static void wipe() throws Exception {
        try (Stream<Path> paths = Files.walk(Path.of("tmp"))) {
            for (Path path : paths.toList().reversed()) {
                Files.delete(path);
            }
        }
    }

    static void assertHasAll(Jvm copy) throws Exception {
        Check.equal("one", copy.ask("load tmp/work/link"));
        Check.equal("code", copy.ask("load tmp/library"));
        Check.equal("code", copy.ask("peek tmp/library"));
        Check.equal("two", copy.ask("load marked"));
        Check.that(Files.isDirectory(Path.of("tmp/work/empty")), "an empty directory is there too");
    }

    static void oneAfterAnother() throws Exception {
        FileTime time = Files.getLastModifiedTime(Path.of("tmp/work/page"));
        for (int i = 0; i < 3; i++) {
            try (Jvm copy = Launch.restoreFrom("image").start()) {
                assertHasAll(copy);
                Check.equal(time, Files.getLastModifiedTime(Path.of("tmp/work/page")));
                Filer.tell(copy, REMOVE);
                Check.lacks(Filer.quit(copy), "Warning");
            }
            for (String gone : new String[] { "tmp/work", "tmp/library", "marked" }) {
                Check.that(Files.notExists(Path.of(gone)), "a copy that is alone removes " + gone);
            }
            Jvm.tool(0, "bin/jcrac", "verify", "image");
            if (i == 1) {
                wipe();
            }
        }
    }

    static void atOnce() throws Exception {
        try (Jvm first = Launch.restoreFrom("image").start(); Jvm second = Launch.restoreFrom("image").start()) {
            assertHasAll(first);
            assertHasAll(second);
            Filer.tell(first, "save tmp/work/own x", "delete tmp/work/own");
            Check.that(Files.notExists(Path.of("tmp/work/own")), "a copy's own file is removed at once");
            Filer.tell(first, REMOVE);
            Filer.quit(first);
            assertHasAll(second);
            Filer.tell(second, REMOVE);
            Filer.quit(second);
        }
        try (Stream<Path> left = Files.list(Path.of("tmp"))) {
            Check.equal(0L, left.count());
        }
    }

    static void training() throws Exception {
        Check.contains(Jvm.tool(0, "bin/jcrac", "train", "image", "--", "true"), "Trained");
        Jvm.tool(0, "bin/jcrac", "pack", "image");
        wipe();
        try (Jvm copy = Launch.restoreFrom("image").start()) {
            assertHasAll(copy);
        }
    }

    static void wrongOccupants() throws Exception {
        Files.writeString(Path.of("tmp/work/page"), "changed");
        Check.contains(Filer.inCopy("image", "load tmp/work/page"), "page has changed", "ANSWER: changed");
        Files.writeString(Path.of("tmp/library"), "evil");
        Filer.assertRefused("image", "library has changed");

        wipe();
        Files.createDirectory(Path.of("tmp"));
        Files.createSymbolicLink(Path.of("tmp/work"), Files.createDirectory(Path.of("elsewhere")).toAbsolutePath());
        Filer.assertRefused("image", "tmp/work was a temporary directory");
        Check.that(Files.notExists(Path.of("elsewhere/page")), "nothing is written through the link");

        Files.delete(Path.of("tmp/work"));
        Files.setPosixFilePermissions(Path.of("tmp"), PosixFilePermissions.fromString("r-x------"));
        Filer.assertRefused("image", "cannot put the temporary file", "tmp/library");
        Files.setPosixFilePermissions(Path.of("tmp"), PosixFilePermissions.fromString("rwx------"));
    }

    static void originalThatGoesOn() throws Exception {
        try (Jvm original = Filer.start(launch("-XX:CRaCEngineOptions=keep_running"), CREATE)) {
            original.jcmd(0, "JDK.checkpoint");
            Filer.inCopy("image", REMOVE);
            assertHasAll(original);
            try (Jvm copy = Launch.restoreFrom("image").start()) {
                copy.awaitRestore();
                original.jcmd(0, "JDK.checkpoint");
                Filer.tell(original, REMOVE);
                Filer.quit(original);
                assertHasAll(copy);
            }
        }
    }

    static void limit() throws Exception {
        try (Jvm app = Filer.start(launch(), "save tmp/large x")) {
            try (RandomAccessFile file = new RandomAccessFile("tmp/large", "rw")) {
                file.setLength(1L << 40);
            }
            Check.contains(app.refusedCheckpoint(), "tmp/large", "256 MiB", "carry_limit");
        }
        Files.delete(Path.of("tmp/large"));
        Filer.checkpoint(launch("-XX:CRaCEngineOptions=carry=false"), "save tmp/large x");
        Check.lacks(Jvm.tool(0, "bin/jcrac", "inspect", "image"), "tmp/large");
        Check.contains(launch("-XX:CRaCEngineOptions=carry_limit=1g").main(Filer.class).run(1), "a number of MiB");
    }
}
