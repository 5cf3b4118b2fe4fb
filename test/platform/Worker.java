// SPDX-License-Identifier: GPL-2.0-only

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

import jdk.crac.Core;

/**
 * Takes a checkpoint. Each copy then does what depends on the kernel and the C library, and prints
 * WORKS. A JVM that has no image directory prints STARTED.
 */
public final class Worker {
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    private Worker() { }

    public static void main(String[] args) throws Throwable {
        if (Boolean.getBoolean("plain")) {
            System.out.println("STARTED");
            return;
        }
        try (ExecutorService older = Executors.newSingleThreadExecutor();
             ServerSocket held = Boolean.getBoolean("listen") ? new ServerSocket(0, 5, ANY_PORT.getAddress()) : null) {
            work(older);
            Core.checkpointRestore();
            while (Boolean.getBoolean("again")) {
                System.clearProperty("again");
                work(older);
                Core.checkpointRestore();
            }
            work(older);
            if (held != null) {
                exchange(held);
            }
        }
        System.out.println("WORKS");
        while (!Files.exists(Path.of(System.getProperty("until", ".")))) {
            Thread.sleep(10);
        }
    }

    private static void work(ExecutorService older) throws Throwable {
        closeBlockedChannel(older);
        growAndShrinkMalloc();
        try (ServerSocket listener = new ServerSocket(0, 5, ANY_PORT.getAddress())) {
            exchange(listener);
        }
        checkProcessorNumber();
        Thread newer = Thread.ofPlatform().start(() -> { });
        newer.join();
    }

    /** The JDK wakes the thread with a signal, which takes its id. */
    private static void closeBlockedChannel(ExecutorService older) throws Exception {
        ServerSocketChannel channel = ServerSocketChannel.open().bind(ANY_PORT);
        Future<Boolean> woken = older.submit(() -> {
            try {
                return channel.accept() == null;
            } catch (AsynchronousCloseException e) {
                return true;
            } catch (ClosedChannelException e) {
                return false;
            }
        });
        Thread.sleep(50);
        channel.close();
        if (!woken.get(60, TimeUnit.SECONDS)) {
            closeBlockedChannel(older);
        }
    }

    /** With MALLOC_ARENA_MAX=1, this moves the program break both ways. */
    private static void growAndShrinkMalloc() {
        for (int round = 1; round <= 3; round++) {
            try (Arena arena = Arena.ofConfined()) {
                for (int i = 0; i < 300 * round; i++) {
                    arena.allocate(32 << 10).fill((byte) 1);
                }
            }
        }
    }

    private static void exchange(ServerSocket listener) throws IOException {
        try (Socket client = new Socket(ANY_PORT.getAddress(), listener.getLocalPort()); Socket server = listener.accept()) {
            client.getOutputStream().write(7);
            if (server.getInputStream().read() != 7) {
                throw new IOException("the byte was lost");
            }
        }
    }

    /** glibc reads it from the thread's rseq area, which only a registered thread gets updated. */
    @SuppressWarnings("restricted")
    private static void checkProcessorNumber() throws Throwable {
        Linker linker = Linker.nativeLinker();
        int number = (int) linker.downcallHandle(linker.defaultLookup().findOrThrow("sched_getcpu"),
                                                 FunctionDescriptor.of(ValueLayout.JAVA_INT)).invokeExact();
        if (number != Integer.getInteger("cpu", number)) {
            throw new IllegalStateException("sched_getcpu says " + number);
        }
    }
}
