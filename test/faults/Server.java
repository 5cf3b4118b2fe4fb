// SPDX-License-Identifier: GPL-2.0-only

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.Stream;

import jdk.crac.Context;
import jdk.crac.Core;
import jdk.crac.Resource;

/**
 * An HTTP server on loopback, which finishes its requests before a checkpoint unless it is
 * {@code careless}. It writes to stdout only from the callback that {@code announce} names.
 */
public final class Server implements Resource {
    private static final Server INSTANCE = new Server();
    private static final int WORKERS = 4;

    private final String name = System.getProperty("name");
    private final boolean careless = Boolean.getBoolean("careless");
    private final AtomicLong tickets = new AtomicLong();
    private final AtomicReferenceArray<long[]> live = new AtomicReferenceArray<>(512);
    private final Phaser rollCall = new Phaser(1);
    private final AtomicLong present = new AtomicLong();
    private ServerSocket listener;
    private List<Thread> workers;
    private volatile String census = "";

    private Server() { }

    public static void main(String[] args) throws Exception {
        for (int i = Integer.getInteger("threads", 0); i > 0; i--) {
            INSTANCE.addWaitingThread();
        }
        INSTANCE.listen();
        Core.getGlobalContext().register(INSTANCE);
        System.err.println("READY");
        Thread.sleep(Long.MAX_VALUE);
    }

    @Override
    public void beforeCheckpoint(Context<? extends Resource> context) throws Exception {
        announce("beforeCheckpoint");
        if (!careless) {
            listener.close();
            for (Thread worker : workers) {
                worker.join();
            }
        }
        census = new File("/proc/self/fd").list().length + " " + Files.readAllLines(Path.of("/proc/self/maps")).size();
    }

    @Override
    public void afterRestore(Context<? extends Resource> context) throws IOException {
        announce("afterRestore");
        if (!careless) {
            listen();
        }
    }

    private static void announce(String callback) {
        if (callback.equals(System.getProperty("announce"))) {
            System.out.println(callback);
        }
    }

    private void listen() throws IOException {
        ServerSocket socket = new ServerSocket(Integer.getInteger("port"), 128, InetAddress.getLoopbackAddress());
        listener = socket;
        workers = Stream.generate(() -> Thread.ofPlatform().start(() -> serve(socket))).limit(WORKERS).toList();
    }

    private void serve(ServerSocket socket) {
        while (!socket.isClosed()) {
            try (Socket client = socket.accept()) {
                BufferedReader in = new BufferedReader(new InputStreamReader(client.getInputStream()));
                List<String> head = in.lines().takeWhile(line -> !line.isEmpty()).toList();
                if (!head.isEmpty()) {
                    String body = answer(head.getFirst().split(" ")[1]);
                    client.getOutputStream().write(
                        ("HTTP/1.0 200 OK\r\nContent-Length: " + body.length() + "\r\n\r\n" + body).getBytes());
                }
            } catch (IOException | UncheckedIOException e) {
                // The listener was closed for a checkpoint, or the client has gone.
            }
        }
    }

    private String answer(String path) {
        return switch (path) {
            case "/name" -> name;
            case "/ticket" -> ticket();
            case "/census" -> census;
            case "/roll-call" -> callRoll();
            default -> throw new IllegalArgumentException(path);
        };
    }

    /** Counts the request, and replaces a piece of the live data after checking it. */
    private String ticket() {
        long ticket = tickets.incrementAndGet();
        long[] fresh = new long[1024];
        Arrays.setAll(fresh, i -> ticket + i);
        long[] old = live.getAndSet((int) (ticket % live.length()), fresh);
        for (int i = 0; old != null && i < old.length; i++) {
            if (old[0] == 0 || old[i] != old[0] + i) {
                return "damaged";
            }
        }
        return Long.toString(ticket);
    }

    private void addWaitingThread() {
        rollCall.register();
        Thread.ofPlatform().start(() -> {
            while (true) {
                rollCall.arriveAndAwaitAdvance();
                present.incrementAndGet();
                rollCall.arriveAndAwaitAdvance();
            }
        });
    }

    /** Wakes the waiting threads, and returns how many of them ran. */
    private String callRoll() {
        rollCall.arriveAndAwaitAdvance();
        rollCall.arriveAndAwaitAdvance();
        return Long.toString(present.getAndSet(0));
    }
}
