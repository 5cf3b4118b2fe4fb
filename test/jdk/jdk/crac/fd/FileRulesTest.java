// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary The actions of file and pipe rules, their order and their warnings
 * @library /test/lib
 * @run driver FileRulesTest
 */

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class FileRulesTest {
    public static void main(String[] args) throws Exception {
        for (String name : List.of("ignored.txt", "closed.txt", "reopened.txt", "quiet.txt")) {
            Files.writeString(Path.of(name), "abc");
        }
        String policy = Fixtures.policy("policy", """
            type: file
            path: **/ignored.txt
            action: ignore
            ---
            type: file
            path: closed.txt
            action: close
            ---
            type: file
            path: quiet.txt
            action: reopen
            warn: false
            ---
            type: file
            path: **.txt
            action: reopen
            ---
            type: pipe
            action: close
            """);
        try (Jvm app = Launch.checkpointTo("image").options(policy).main(App.class).start()) {
            app.await(Console.READY);
            app.checkpoint();
            Check.contains(app.output(), "WARNING", "ignored.txt", "closed.txt", "reopened.txt", "policy:14");
            Check.lacks(app.output(), "quiet.txt");
        }
        Files.writeString(Path.of("reopened.txt"), "uvwxyz");
        try (Jvm copy = Launch.restoreFrom("image").start()) {
            Check.equal("b", copy.ask("ignored.txt"));
            Check.equal("v", copy.ask("reopened.txt"));
            Check.contains(copy.ask("closed.txt"), "Stream Closed");
            Check.contains(copy.ask("pipe"), "Close");
            copy.ask("write");
            Check.equal("12", Files.readString(Path.of("written.txt")));
        }
    }

    public static class App {
        public static void main(String[] args) throws Exception {
            Map<String, InputStream> files = Map.of(
                "ignored.txt", new FileInputStream("ignored.txt"), "closed.txt", new FileInputStream("closed.txt"),
                "reopened.txt", Files.newInputStream(Path.of("reopened.txt")),
                "quiet.txt", new FileInputStream("quiet.txt"));
            for (InputStream file : files.values()) {
                file.read();
            }
            RandomAccessFile written = new RandomAccessFile("written.txt", "rw");
            written.write('1');

            Pipe pipe = Fixtures.hold(Pipe.open());
            CompletableFuture<Object> blockedRead = new CompletableFuture<>();
            Thread.ofPlatform().daemon().start(() -> {
                try {
                    blockedRead.complete(pipe.source().read(ByteBuffer.allocate(1)));
                } catch (IOException e) {
                    blockedRead.complete(e);
                }
            });
            Console.serve(command -> switch (command) {
                case "pipe" -> blockedRead.get();
                case "write" -> written.getChannel().write(ByteBuffer.wrap(new byte[] { '2' }));
                default -> (char) files.get(command).read();
            });
        }
    }
}
