// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary What cannot be reopened is reported, unless the restore's policy file closes it
 * @library /test/lib
 * @run driver RestorePolicyTest
 */

import java.net.ServerSocket;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class RestorePolicyTest {
    public static void main(String[] args) throws Exception {
        Path data = Files.writeString(Path.of("data.txt"), "abc");
        String rules = "type: file\naction: %1$s\n---\ntype: socket\naction: %1$s\n";
        int port;
        try (Jvm app = Launch.checkpointTo("image").options(Fixtures.policy("reopen", rules.formatted("reopen")))
                             .main(App.class).start()) {
            app.await(Console.READY);
            port = Integer.parseInt(app.ask("port"));
            app.checkpoint();
        }

        Files.delete(Path.of("reopen"));
        try (Jvm copy = Launch.restoreFrom("image").start()) {
            Check.equal("true true", copy.ask("open"));
        }

        Files.delete(data);
        try (ServerSocket _ = new ServerSocket(port, 1, Fixtures.LOOPBACK)) {
            Check.contains(Launch.restoreFrom("image").run(1), "data.txt: No such file");
            try (Jvm copy = Launch.restoreFrom("image").options("-XX:-CRaCExitOnRestoreFailure").start()) {
                copy.await("RestoreException");
                Check.contains(copy.await("data.txt"), "could not be reopened");
                Check.contains(copy.await("127.0.0.1:" + port), "could not be reopened");
                Check.equal("" + port, copy.ask("port"));
            }
            try (Jvm copy = Launch.restoreFrom("image").options(Fixtures.policy("close", rules.formatted("close")))
                                  .start()) {
                copy.await("closed after the restore");
                copy.await("closed after the restore");
                Check.equal("false false", copy.ask("open"));
                copy.send("quit");
                Check.lacks(copy.awaitExit(0), "RestoreException");
            }
        }
    }

    public static class App {
        public static void main(String[] args) throws Exception {
            FileChannel file = FileChannel.open(Path.of("data.txt"));
            ServerSocket listener = new ServerSocket(0, 1, Fixtures.LOOPBACK);
            Console.serve(command -> command.equals("port") ? listener.getLocalPort()
                                                            : file.isOpen() + " " + !listener.isClosed());
        }
    }
}
