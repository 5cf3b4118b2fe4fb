// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary CRaCResources=auto keeps what is safe without a rule, says what it did, and refuses the rest
 * @library /test/lib
 * @run driver AutoResourcesTest
 */

import java.io.FileInputStream;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;

import jdk.test.lib.crac.Callbacks;
import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class AutoResourcesTest {
    static final String AUTO = "-XX:CRaCResources=auto";

    public static void main(String[] args) throws Exception {
        connectionsLookReset();
        machineryGoesOn();
        aTimerKeepsItsDate();
        files();
        refusals();
    }

    static void connectionsLookReset() throws Exception {
        try (ServerSocket peer = new ServerSocket(0, 9, Fixtures.LOOPBACK); DatagramSocket sink = new DatagramSocket(0, Fixtures.LOOPBACK);
             Jvm original = Launch.checkpointTo("sockets").main(Connected.class, "" + peer.getLocalPort(), "" + sink.getLocalPort()).ready()) {
            String refusal = original.refusedCheckpoint();
            Check.that(refusal.indexOf(AUTO) > 0 && refusal.indexOf(AUTO) < refusal.indexOf("Resource,"), "auto first in " + refusal);
            String port = original.ask("port");
            Check.contains(original.checkpoint("resources=auto"), "connected to 127.0.0.1:" + peer.getLocalPort(), "): reset\n",
                           "listening on 127.0.0.1:" + port, "): reopened, on another port if need be\n");

            try (Jvm first = Launch.restoreFrom("sockets").start(); Jvm second = startAfter(first, "sockets")) {
                Check.equal(port, first.ask("port"));
                Check.that(!port.equals(second.ask("port")), "another port than " + port);
                Check.contains(second.output(), "Warning: 127.0.0.1:" + port + ", which the kernel had chosen, is in use");
                for (Jvm copy : List.of(first, second)) {
                    Check.equal("[Connection reset, Connection reset, Connection reset]", copy.ask("waiters"));
                    new Socket(Fixtures.LOOPBACK, Integer.parseInt(copy.ask("port"))).close();
                    copy.ask("send");
                    DatagramPacket packet = new DatagramPacket(new byte[9], 9);
                    sink.receive(packet);
                    Check.equal(3, packet.getLength());
                }
            }
        }
    }

    static Jvm startAfter(Jvm first, String image) throws Exception {
        first.awaitRestore();
        return Launch.restoreFrom(image).start();
    }

    static class Connected {
        public static void main(String[] args) throws Exception {
            InetSocketAddress peer = new InetSocketAddress(Fixtures.LOOPBACK, Integer.parseInt(args[0]));
            ServerSocket listener = new ServerSocket(0, 9, Fixtures.LOOPBACK);
            DatagramChannel client = DatagramChannel.open().connect(new InetSocketAddress(Fixtures.LOOPBACK, Integer.parseInt(args[1])));
            Socket first = new Socket(peer.getAddress(), peer.getPort()), second = new Socket(peer.getAddress(), peer.getPort());
            SocketChannel channel = SocketChannel.open(peer);
            Selector selector = Selector.open();
            channel.configureBlocking(false).register(selector, SelectionKey.OP_READ);
            List<FutureTask<String>> waiters = List.of(
                waiter(Thread.ofPlatform(), () -> first.getInputStream().read()),
                waiter(Thread.ofVirtual(), () -> second.getInputStream().read()),
                waiter(Thread.ofPlatform(), () -> {
                    while (selector.select() == 0) {
                        Thread.onSpinWait();
                    }
                    return channel.read(ByteBuffer.allocate(1));
                }));
            Console.serve(command -> switch (command) {
                case "port" -> listener.getLocalPort();
                case "send" -> client.write(ByteBuffer.allocate(3));
                default -> List.of(waiters.get(0).get(), waiters.get(1).get(), waiters.get(2).get());
            });
        }

        static FutureTask<String> waiter(Thread.Builder builder, Callable<Integer> read) {
            FutureTask<String> task = new FutureTask<>(() -> {
                try {
                    return "read " + read.call();
                } catch (SocketException e) {
                    return e.getMessage();
                }
            });
            builder.start(task);
            return task;
        }
    }

    static void machineryGoesOn() throws Exception {
        Check.contains(Launch.checkpointTo("machinery").options(AUTO, "--enable-native-access=ALL-UNNAMED").main(Machinery.class).checkpoint(),
                       "[eventpoll]", "[eventfd]", "[timerfd]", "pipe:[", "): kept\n");
        try (Jvm first = Launch.restoreFrom("machinery").start(); Jvm second = Launch.restoreFrom("machinery").start()) {
            Check.equal("2 ready, 2 bytes", first.ask("use"));
            Check.equal("2 ready, 2 bytes", second.ask("use"));
        }
    }

    static class Machinery {
        public static void main(String[] args) throws Exception {
            int epoll = (int) Fixtures.call("epoll_create1", 0), event = (int) Fixtures.call("eventfd", 0, 0);
            int timer = (int) Fixtures.call("timerfd_create", 1, 0);
            MemorySegment buffer = Arena.global().allocate(64);
            buffer.set(ValueLayout.JAVA_INT, 0, 1);
            for (int fd : new int[] { event, timer }) {
                Fixtures.call("epoll_ctl", epoll, 1, fd, buffer.address());
            }
            Pipe pipe = Pipe.open();
            pipe.sink().write(ByteBuffer.allocate(1));
            Console.serve(_ -> {
                Fixtures.call("timerfd_settime", timer, 0, Arena.global().allocateFrom(ValueLayout.JAVA_LONG, 0, 0, 0, 1).address(), 0);
                Fixtures.call("epoll_wait", epoll, buffer.address(), 2, -1);
                Fixtures.call("eventfd_write", event, 1);
                pipe.sink().write(ByteBuffer.allocate(1));
                return (int) Fixtures.call("epoll_wait", epoll, buffer.address(), 2, -1) + " ready, "
                    + pipe.source().read(ByteBuffer.allocate(9)) + " bytes";
            });
        }
    }

    static void aTimerKeepsItsDate() throws Exception {
        Launch.checkpointTo("alarm").options(AUTO, "--enable-native-access=ALL-UNNAMED").main(Alarm.class).checkpoint();
        long[] dates = new long[2];
        for (int i = 0; i < dates.length; i++) {
            Thread.sleep(i * 4000);
            try (Jvm copy = Launch.restoreFrom("alarm").start()) {
                dates[i] = Long.parseLong(copy.ask("when"));
            }
        }
        Check.equal(0L, (dates[1] - dates[0]) / 3);
    }

    static class Alarm {
        public static void main(String[] args) throws Exception {
            int wallClock = 0, absolute = 1;
            int timer = (int) Fixtures.call("timerfd_create", wallClock, 0);
            MemorySegment setting = Arena.global().allocateFrom(ValueLayout.JAVA_LONG, 0, 0, System.currentTimeMillis() / 1000 + 1000, 0);
            Fixtures.call("timerfd_settime", timer, absolute, setting.address(), 0);
            Console.serve(_ -> {
                Fixtures.call("timerfd_gettime", timer, setting.address());
                return String.valueOf(System.currentTimeMillis() / 1000 + setting.getAtIndex(ValueLayout.JAVA_LONG, 2));
            });
        }
    }

    static void files() throws Exception {
        Files.writeString(Path.of("input"), "old");
        Files.writeString(Path.of("data"), "one");
        Files.writeString(Path.of("rules"), "type: file\npath: input\naction: error");
        try (Jvm original = Launch.checkpointTo("files").options(AUTO).main(Opened.class).ready()) {
            Check.contains(original.jcmd(1, "JDK.checkpoint", "policy=rules"), "rules:1 forbids it");
            Check.contains(original.jcmd(1, "JDK.checkpoint", "policy=missing"), "the file that policy names", "working directory is");
            Check.contains(original.jcmd(1, "JDK.checkpoint", "resources=strict"), "no rule allows it");
            Check.contains(original.jcmd(1, "JDK.checkpoint", "resources=all"), "resources is 'strict' or 'auto'");
            Check.contains(original.jcmd(0, "JDK.checkpoint", "dry_run=true"), "): kept if unchanged\n", "): reopened if unchanged\n");
            original.checkpoint();
        }
        Files.move(Path.of("input"), Path.of("away"));
        String refusal = Launch.restoreFrom("files").run(1);
        Check.contains(refusal, Path.of("input").toAbsolutePath() + ": No such file");
        Check.lacks(refusal, "RESTORED");
        Files.writeString(Path.of("input"), "new");
        Check.contains(Launch.restoreFrom("files").run(1), "input has changed");
        Files.writeString(Path.of("input"), "old");
        Check.equal("old", Launch.restoreFrom("files").ask("write"));
        Check.contains(Launch.restoreFrom("files").run(1), "data has changed");
    }

    static class Opened {
        public static void main(String[] args) throws Exception {
            InputStream input = new FileInputStream("input");
            RandomAccessFile data = new RandomAccessFile("data", "rw");
            Callbacks.register(Callbacks.NOTHING, () -> System.out.println("RESTORED"));
            Console.serve(_ -> {
                data.writeBytes("two");
                return new String(input.readAllBytes());
            });
        }
    }

    static void refusals() throws Exception {
        try (Jvm original = Launch.checkpointTo("refused").options(AUTO, "--enable-native-access=ALL-UNNAMED").main(Unsafe.class).ready()) {
            String refusal = original.refusedCheckpoint();
            Check.contains(refusal, "its other end is in another process", "a pair of Unix sockets cannot be saved",
                           "/dev/full (", "a device has state", "anon_inode:inotify (", "auto knows no safe way");
            Check.lacks(refusal, AUTO);
        }
    }

    static class Unsafe {
        public static void main(String[] args) throws Exception {
            Fixtures.hold(new ProcessBuilder("cat").start());
            Fixtures.hold(new FileInputStream("/dev/full"));
            Fixtures.call("inotify_init");
            Fixtures.call("socketpair", 1, 1, 0, Arena.global().allocate(8).address());
            Console.serve(_ -> "");
        }
    }
}
