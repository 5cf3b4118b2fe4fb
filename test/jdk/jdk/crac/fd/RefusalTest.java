// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary One attempt lists every obstacle, and the rules that it offers allow them all
 * @library /test/lib
 * @run driver RefusalTest
 */

import java.io.FileOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class RefusalTest {
    public static void main(String[] args) throws Exception {
        try (Jvm app = Launch.checkpointTo("image").options(Fixtures.policy("policy", "")).main(App.class).start()) {
            app.await(Console.READY);
            String refusal = app.refusedCheckpoint();
            Check.contains(refusal, "CheckpointOpenFileException", "odd [1] #{a,b}*.txt", "java.io.FileOutputStream",
                           "CheckpointOpenSocketException", "listening on 127.0.0.1:", "java.net.Socket",
                           "CheckpointOpenResourceException", "pipe:", "DirectoryStream",
                           "BusySelectorException", "-Djdk.crac.collect-fd-stacktraces=true");
            Check.lacks(refusal, "\tat ");
            Check.equal("alive", app.ask("ping"));

            Fixtures.policy("policy", Fixtures.offeredRules(refusal));
            app.checkpoint();
        }
        try (Jvm copy = Launch.restoreFrom("image").start()) {
            Check.equal("alive", copy.ask("ping"));
            Check.lacks(copy.output(), "RestoreException");
        }
        try (Jvm app = Launch.checkpointTo("traced").options("-Djdk.crac.collect-fd-stacktraces=true")
                             .main(App.class).start()) {
            app.await(Console.READY);
            String refusal = app.refusedCheckpoint();
            Check.contains(refusal, "Opened by thread \"main\"", "App.openEverything");
            Check.lacks(refusal, "To see where it was opened");
        }
    }

    public static class App {
        public static void main(String[] args) throws Exception {
            openEverything();
            Console.serve(_ -> "alive");
        }

        static void openEverything() throws IOException {
            Fixtures.hold(new FileOutputStream("odd [1] #{a,b}*.txt"));
            Fixtures.hold(Pipe.open());
            Path directory = Files.createDirectories(Path.of("directory"));
            Fixtures.hold(Files.list(directory));
            ServerSocketChannel listener = ServerSocketChannel.open().bind(new InetSocketAddress(Fixtures.LOOPBACK, 0));
            Fixtures.hold(new Socket(Fixtures.LOOPBACK, listener.socket().getLocalPort()));
            Fixtures.hold(listener.accept());
            listener.configureBlocking(false).register(Fixtures.hold(Selector.open()), SelectionKey.OP_ACCEPT);
        }
    }
}
