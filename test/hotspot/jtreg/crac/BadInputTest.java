// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary Bad directories, damaged images and failing engines get a message with the cause, and lose nothing
 * @library /test/lib
 * @run driver BadInputTest
 */

import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.spi.ToolProvider;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class BadInputTest {
    public static void main(String[] args) throws Exception {
        badTargets();
        notImages();
        failedCheckpoints();
        damagedImages();
        changedJar();
    }

    static void mode(String path, String permissions) throws Exception {
        Files.setPosixFilePermissions(Path.of(path), PosixFilePermissions.fromString(permissions));
    }

    static void badTargets() throws Exception {
        Files.writeString(Path.of("file"), "mine");
        Files.createDirectory(Path.of("read-only"));
        mode("read-only", "r-x------");
        Check.contains(Launch.checkpointTo("file").main(Probe.class).run(1), "file: Not a directory");
        Check.contains(Launch.checkpointTo("file/below").main(Probe.class).run(1), "file: Not a directory");
        Check.contains(Launch.checkpointTo("read-only/a/b").main(Probe.class).run(1), "read-only: Permission denied");
        Check.contains(Launch.checkpointTo("a%z").main(Probe.class).run(1), "must be followed by");
        Check.equal("mine", Files.readString(Path.of("file")));

        Launch everyStart = Launch.checkpointTo("read-only")
                                  .options("-XX:CRaCRestoreFrom=read-only", "-XX:+CRaCIgnoreRestoreIfUnavailable");
        try (Jvm jvm = Images.ready(everyStart, Probe.class)) {
            Check.contains(jvm.output(), "starting normally", "cannot write an image to read-only");
            Check.contains(jvm.refusedCheckpoint(), "Permission denied");
        }

        try (Jvm jvm = Images.ready(Launch.java(), Probe.class)) {
            Check.contains(jvm.refusedCheckpoint(), "-XX:CRaCCheckpointTo");
        }
    }

    static void notImages() throws Exception {
        Files.createDirectory(Path.of("empty"));
        Files.createDirectory(Path.of("foreign"));
        Files.writeString(Path.of("foreign/core-42.img"), "");
        Check.contains(Launch.restoreFrom("missing").run(1), "missing", "No such file or directory");
        Check.contains(Launch.restoreFrom("file").run(1), "Not a directory");
        Check.contains(Launch.restoreFrom("empty").run(1), "holds no image");
        Check.contains(Launch.restoreFrom("foreign").run(1), "another JDK");
    }

    static void failedCheckpoints() throws Exception {
        Files.createDirectories(Path.of("image/crac-generation-mine"));
        String[] own = { "image/notes.txt", "image/core-1.img", "image/crac-generation-mine/data" };
        for (String file : own) {
            Files.writeString(Path.of(file), "mine");
        }
        Images.ofProbe("image");

        refuse(Launch.java("-XX:CRaCEngineOptions=criu_location=/no/criu"), "/no/criu: No such file or directory");
        refuse(Launch.java("-XX:CRaCEngineOptions=args=--tcp-established"), "CRIU: --new-pids cannot be used with");
        // To a writer, a limit on the size of files looks like a full disk.
        refuse(Launch.java().under("prlimit", "--fsize=1000000"), "File too large");

        try (Jvm jvm = Images.ready(Launch.checkpointTo("image"), Probe.class)) {
            mode("image", "r-x------");
            Check.contains(jvm.refusedCheckpoint(), "image", "Permission denied");
            mode("image", "rwx------");
            String child = jvm.ask("spawn");
            Check.contains(jvm.refusedCheckpoint(), "image: the child process " + child + " (sleep)");
        }

        try (Jvm copy = Launch.restoreFrom("image").start()) {
            Check.equal("2", copy.ask("count"));
            Check.contains(copy.refusedCheckpoint(), "this copy would replace the image");
        }
        for (String target : List.of("image", "another")) {
            try (Jvm copy = Launch.restoreFrom("image").options("-XX:CRaCCheckpointTo=" + target).start()) {
                copy.awaitRestore();
                copy.checkpoint();
            }
        }
        Check.equal(1, Images.named("image", "crac-marker").size());
        for (String file : own) {
            Check.equal("mine", Files.readString(Path.of(file)));
        }
    }

    static void refuse(Launch launch, String cause) throws Exception {
        try (Jvm jvm = Images.ready(launch.options("-XX:CRaCCheckpointTo=image"), Probe.class)) {
            Check.contains(jvm.refusedCheckpoint(), cause);
            Check.equal("1", jvm.ask("count"));
        }
    }

    static void damagedImages() throws Exception {
        Path manifest = Path.of("image/crac-manifest");
        String text = Files.readString(manifest);
        Files.writeString(manifest, text.replace("heap map", "heap mop"));
        Check.contains(Launch.restoreFrom("image").run(1), "manifest is damaged");
        Files.writeString(manifest, text.substring(0, text.length() / 2));
        Check.contains(Launch.restoreFrom("image").run(1), "manifest is damaged");
        Files.writeString(manifest, text);

        Path plan = Images.named("image", "crac-plan").getFirst();
        Files.write(plan, new byte[(int) Files.size(plan)]);
        Check.contains(Launch.restoreFrom("image").run(1), "the image is damaged: crac-plan");
        try (Jvm jvm = Images.ready(Launch.restoreFrom("image").options("-XX:+CRaCIgnoreRestoreIfUnavailable"),
                                    Probe.class)) {
            Check.equal("1", jvm.ask("count"));
        }

        Path pages = Images.named("image", "pages-").getFirst();
        try (FileChannel file = FileChannel.open(pages, StandardOpenOption.WRITE)) {
            file.truncate(4096);
        }
        Check.contains(Launch.restoreFrom("image").run(1), pages.getFileName() + " has 4096 bytes");
        Files.delete(pages);
        Check.contains(Launch.restoreFrom("image").run(1), pages.getFileName() + ": No such file");
    }

    static void makeJar(String content) throws Exception {
        Files.writeString(Path.of("entry"), content);
        ToolProvider.findFirst("jar").orElseThrow().run(System.out, System.err, "c0f", "library.jar", "entry");
    }

    static void changedJar() throws Exception {
        makeJar("one");
        String path = "library.jar:" + System.getProperty("test.class.path");
        try (Jvm jvm = Launch.checkpointTo("with-jar").options("-cp", path, "Probe").start()) {
            jvm.await(Console.READY);
            jvm.checkpoint();
        }
        Files.move(Path.of("library.jar"), Path.of("saved.jar"));
        Check.contains(Launch.restoreFrom("with-jar").run(1), "library.jar: No such file");
        makeJar("two");
        Check.contains(Launch.restoreFrom("with-jar").run(1), "library.jar has changed");

        // A copy has another inode and other times.
        Files.write(Path.of("library.jar"), Files.readAllBytes(Path.of("saved.jar")));
        try (Jvm copy = Launch.restoreFrom("with-jar").start()) {
            Check.equal("1", copy.ask("count"));
        }
    }
}
