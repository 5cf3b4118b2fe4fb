// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary The rule that a refusal offers for each kind of descriptor works in the next run, and in its copies
 * @library /test/lib
 * @run driver SuggestionsTest
 */

import java.io.FileInputStream;
import java.io.RandomAccessFile;
import java.lang.foreign.Arena;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class SuggestionsTest {
    public static void main(String[] args) throws Exception {
        Files.createDirectory(Path.of("tmp"));
        for (String kind : List.of("files", "selector", "blocking", "native")) {
            Fixtures.policy("policy", Fixtures.offeredRules(refusal(kind, "")));
            try (Jvm app = start(kind)) {
                app.checkpoint();
            }
            for (int i = 0; i < 2; i++) {
                String output = Filer.inCopy("image", "use");
                Check.contains(output, "ANSWER: true");
                Check.lacks(output, "Exception", "CRIU");
            }
        }
        ring();
        Check.lacks(refusal("native", "type: filedescriptor\naction: ignore"), "CRIU");
    }

    static Jvm start(String kind) throws Exception {
        Jvm app = Launch.checkpointTo("image").options("-Djdk.crac.resource-policies=policy", "-Djava.io.tmpdir=tmp",
                                                       "--enable-native-access=ALL-UNNAMED").main(App.class, kind).start();
        app.await(Console.READY);
        return app;
    }

    static String refusal(String kind, String rules) throws Exception {
        Fixtures.policy("policy", rules);
        try (Jvm app = start(kind)) {
            return app.refusedCheckpoint();
        }
    }

    static void ring() throws Exception {
        try (Jvm app = start("ring")) {
            if (!app.ask("use").equals("true")) {
                System.out.println("This host has no io_uring");
                return;
            }
        }
        for (String rules : List.of("", "type: filedescriptor\naction: ignore", "type: filedescriptor\naction: close")) {
            String refusal = refusal("ring", rules);
            Check.contains(refusal, "io_uring", "lose it in a Resource");
            Check.lacks(refusal, "CRIU", "action:");
        }
    }

    public static class App {
        public static void main(String[] args) throws Exception {
            Callable<Boolean> works = switch (args[0]) {
                case "files" -> files();
                case "selector" -> selector();
                case "blocking" -> blocking();
                case "native" -> nativeKinds();
                default -> ring();
            };
            Console.serve(_ -> works.call());
        }

        static Callable<Boolean> files() throws Exception {
            Path folder = Files.createTempDirectory("work");
            Path file = Files.createTempFile(folder, "upload-", ".part");
            folder.toFile().deleteOnExit();
            file.toFile().deleteOnExit();
            RandomAccessFile upload = new RandomAccessFile(file.toFile(), "rw");
            Fixtures.hold(new FileInputStream(Files.createFile(Path.of("tmp", UUID.randomUUID() + ".dat")).toFile()));
            Fixtures.hold(new RandomAccessFile("segment-" + ProcessHandle.current().pid() + ".dat", "rw"));
            Fixtures.hold(Files.newDirectoryStream(folder));
            Fixtures.hold(new FileInputStream("/dev/full"));
            FileInputStream self = new FileInputStream("/proc/self/stat");
            Fixtures.hold(ServerSocketChannel.open(StandardProtocolFamily.UNIX)
                .bind(UnixDomainSocketAddress.of("tmp/" + System.nanoTime() + ".sock")));
            return () -> {
                upload.write('x');
                return Files.size(file) == 1 && new String(self.readAllBytes()).startsWith(ProcessHandle.current().pid() + " ");
            };
        }

        static FutureTask<Boolean> inBackground(Callable<Boolean> task) {
            FutureTask<Boolean> result = new FutureTask<>(task);
            Thread.ofPlatform().daemon().start(result);
            return result;
        }

        static Callable<Boolean> selector() throws Exception {
            ServerSocketChannel listener = Fixtures.hold(ServerSocketChannel.open().bind(new InetSocketAddress(Fixtures.LOOPBACK, 0)));
            SocketChannel channel = SocketChannel.open(listener.getLocalAddress());
            Fixtures.hold(listener.accept());
            Selector selector = Selector.open();
            channel.configureBlocking(false).register(selector, SelectionKey.OP_READ);
            FutureTask<Boolean> woken = inBackground(() -> selector.select() == 1 && channel.read(ByteBuffer.allocate(1)) == -1);
            return () -> woken.get(60, TimeUnit.SECONDS);
        }

        static Callable<Boolean> blocking() throws Exception {
            ServerSocket listener = Fixtures.hold(new ServerSocket(0, 1, Fixtures.LOOPBACK));
            Socket client = new Socket(Fixtures.LOOPBACK, listener.getLocalPort());
            Fixtures.hold(listener.accept());
            Fixtures.hold(DatagramChannel.open().bind(new InetSocketAddress(Fixtures.LOOPBACK, 0)));
            Pipe pipe = Pipe.open();
            return () -> {
                new Socket(Fixtures.LOOPBACK, listener.getLocalPort()).close();
                return client.isClosed() && pipe.sink().write(ByteBuffer.allocate(1)) == pipe.source().read(ByteBuffer.allocate(1));
            };
        }

        static Callable<Boolean> nativeKinds() {
            Arena arena = Arena.global();
            long event = Fixtures.call("eventfd", 0, 0);
            Fixtures.call("epoll_create1", 0);
            Fixtures.call("timerfd_create", 1, 0);
            Fixtures.call("memfd_create", arena.allocateFrom("buffer").address(), 0);
            Fixtures.call("mkstemp", arena.allocateFrom("tmp/nativeXXXXXX").address());
            Fixtures.call("inotify_add_watch", (int) Fixtures.call("inotify_init"), arena.allocateFrom(".").address(), 0x100);
            return () -> (int) Fixtures.call("eventfd_write", event, 1) == 0;
        }

        static Callable<Boolean> ring() {
            final int ioUringSetup = 425;
            final int readWrite = 3;
            final int shared = 1;
            long ring = Fixtures.call("syscall", ioUringSetup, 4, Arena.global().allocate(120).address());
            long queue = Fixtures.call("mmap", 0, 4096, readWrite, shared, ring, 0);
            return () -> queue != -1;
        }
    }
}
