// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary Selectors, watch services and pollers without keys need no rule, and work in a copy and in its copy
 * @library /test/lib
 * @run driver IdleMachineryTest
 */

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchService;
import java.util.concurrent.CompletableFuture;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class IdleMachineryTest {
    public static void main(String[] args) throws Exception {
        // The JDK's own descriptors are out of any rule's reach.
        String closeAll = Fixtures.policy("policy", """
            type: file
            action: close
            ---
            type: pipe
            action: close
            ---
            type: filedescriptor
            action: close
            """);
        try (Jvm app = Launch.checkpointTo("first").options(closeAll).main(App.class).start()) {
            app.await(Console.READY);
            app.checkpoint();
        }
        try (Jvm copy = Launch.restoreFrom("first").options("-XX:CRaCCheckpointTo=second").start()) {
            Check.equal("42", copy.ask("poll"));
            copy.checkpoint();
        }
        try (Jvm copy = Launch.restoreFrom("second").start()) {
            Check.equal("woken", copy.ask("wake"));
            Check.equal("created", copy.ask("watch"));
            Check.equal("42", copy.ask("poll"));
            Check.equal("0", copy.ask("flush"));
        }
    }

    public static class App {
        public static void main(String[] args) throws Exception {
            Selector blocked = Selector.open();
            Thread selecting = Thread.ofPlatform().daemon().start(() -> {
                try {
                    blocked.select();
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
            WatchService watcher = FileSystems.getDefault().newWatchService();
            poll();

            // Its descriptor stays open, because nobody selects.
            Selector unattended = Selector.open();
            try (ServerSocketChannel closed = ServerSocketChannel.open()) {
                closed.bind(new InetSocketAddress(Fixtures.LOOPBACK, 0)).configureBlocking(false)
                      .register(unattended, SelectionKey.OP_ACCEPT);
                unattended.selectNow();
            }

            Console.serve(command -> switch (command) {
                case "wake" -> {
                    Check.that(selecting.isAlive(), "a thread that still selects");
                    blocked.wakeup();
                    selecting.join();
                    yield "woken";
                }
                case "watch" -> {
                    Path directory = Files.createDirectory(Path.of("watched"));
                    directory.register(watcher, StandardWatchEventKinds.ENTRY_CREATE);
                    Files.createFile(directory.resolve("created"));
                    yield watcher.take().pollEvents().getFirst().context();
                }
                case "flush" -> unattended.selectNow() + unattended.keys().size();
                default -> poll();
            });
        }

        /** Passes a byte to a virtual thread that is parked on a socket. */
        static int poll() throws Exception {
            try (ServerSocket listener = new ServerSocket(0, 1, Fixtures.LOOPBACK)) {
                CompletableFuture<Integer> result = new CompletableFuture<>();
                Thread reader = Thread.ofVirtual().start(() -> {
                    try {
                        result.complete(Fixtures.greeting(listener.getLocalPort()));
                    } catch (IOException e) {
                        result.completeExceptionally(e);
                    }
                });
                try (Socket peer = listener.accept()) {
                    while (reader.isAlive() && reader.getState() != Thread.State.WAITING) {
                        Thread.yield();
                    }
                    peer.getOutputStream().write(42);
                }
                return result.get();
            }
        }
    }
}
