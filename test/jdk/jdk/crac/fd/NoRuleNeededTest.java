// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary Garbage, cached jars, an idle poll selector and named pipes are no obstacle
 * @library /test/lib
 * @run driver NoRuleNeededTest
 */

import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.lang.ref.Cleaner;
import java.net.URI;
import java.nio.channels.Selector;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

import jdk.test.lib.crac.Callbacks;
import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class NoRuleNeededTest {
    public static void main(String[] args) throws Exception {
        Files.writeString(Path.of("leaked"), "");
        for (String name : List.of("before.jar", "after.jar", "used.jar")) {
            try (ZipOutputStream jar = new ZipOutputStream(Files.newOutputStream(Path.of(name)))) {
                jar.putNextEntry(new ZipEntry("entry"));
                jar.write(name.getBytes());
            }
        }
        Launch.checkpointTo("image").options("-Djava.nio.channels.spi.SelectorProvider=sun.nio.ch.PollSelectorProvider",
                                             "-XX:+DisableExplicitGC", "--enable-native-access=ALL-UNNAMED").main(Careless.class).checkpoint();
        Files.delete(Path.of("after.jar"));
        Files.delete(Path.of("leaked"));
        Launch restore = Launch.restoreFrom("image").options("-XX:CRaCMayChange=after.jar,leaked");
        try (Jvm first = restore.start(); Jvm second = restore.start()) {
            Check.equal("0 used.jar used.jar", first.ask("use"));
            Check.equal("0 used.jar used.jar", second.ask("use"));
        }

        Check.equal(0, new ProcessBuilder("mkfifo", "in", "out").start().waitFor());
        try (RandomAccessFile _ = new RandomAccessFile("in", "rw"); RandomAccessFile _ = new RandomAccessFile("out", "rw")) {
            Launch.checkpointTo("pipes").options(Fixtures.policy("rules", "type: file\naction: reopen")).main(Piped.class).checkpoint();
        }
        for (char sent = 'a'; sent < 'c'; sent++) {
            // Neither pipe has another end at the restore.
            try (Jvm copy = Launch.restoreFrom("pipes").start()) {
                copy.awaitRestore();
                try (FileOutputStream in = new FileOutputStream("in"); FileInputStream out = new FileInputStream("out")) {
                    in.write(sent);
                    copy.ask("pass on");
                    Check.equal((int) sent, out.read());
                }
            }
        }
    }

    static class Careless {
        static InputStream open(String jar) throws IOException {
            return URI.create("jar:" + Path.of(jar).toUri() + "!/entry").toURL().openStream();
        }

        public static void main(String[] args) throws Exception {
            open("before.jar").close();
            open("after.jar").close();
            Files.delete(Path.of("before.jar"));
            InputStream used = open("used.jar");
            Selector selector = Selector.open();
            Callbacks.register(() -> {
                new FileInputStream("leaked").available();
                int fd = (int) Fixtures.call("eventfd", 0, 0);
                Fixtures.hold(Cleaner.create()).register(new Object(), () -> {
                    Fixtures.call("usleep", 900_000);
                    Fixtures.call("close", fd);
                });
            }, Callbacks.NOTHING);
            Console.serve(_ -> selector.wakeup().select() + " " + new String(used.readAllBytes()) + " "
                               + new String(open("used.jar").readAllBytes()));
        }
    }

    static class Piped {
        public static void main(String[] args) throws Exception {
            FileInputStream in = new FileInputStream("in");
            FileOutputStream out = new FileOutputStream("out");
            Console.serve(_ -> {
                out.write(in.read());
                return "";
            });
        }
    }
}
