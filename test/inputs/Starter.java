// SPDX-License-Identifier: GPL-2.0-only

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.GeneralSecurityException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.logging.FileHandler;
import java.util.logging.Logger;
import java.util.stream.Stream;

import jdk.crac.CheckpointException;
import jdk.crac.Context;
import jdk.crac.Core;
import jdk.crac.Resource;
import jdk.crac.RestoreException;

/**
 * Reads what its arguments say, takes a checkpoint if it can, and prints what it has read. An order that starts with
 * "later:" is carried out after that, one with "each:" before and after, and one with "again:" in a callback too.
 */
public final class Starter implements Resource {
    private static int calls;

    private final Map<String, Object> known = new TreeMap<>();
    private final List<String> again = new ArrayList<>();

    private Starter() { }

    public static void main(String[] orders) throws Exception {
        Starter starter = new Starter();
        for (String order : orders) {
            starter.start(order);
        }
        if (!starter.again.isEmpty()) {
            Core.getGlobalContext().register(starter);
        }
        if (List.of(orders).contains("twice")) {
            checkpoint();
        }
        System.out.println(checkpoint());
        for (String order : orders) {
            if (order.startsWith("later:") || order.startsWith("each:")) {
                starter.known.put(order, obey(rest(order)));
            }
        }
        System.out.println("KNOWS " + starter.known.values());
    }

    private static String checkpoint() throws RestoreException {
        try {
            Core.checkpointRestore();
            return "COPY";
        } catch (CheckpointException e) {
            return "NORMAL " + List.of(e.getSuppressed());
        }
    }

    private static String rest(String order) {
        return order.substring(order.indexOf(':') + 1);
    }

    private void start(String order) throws Exception {
        if (order.startsWith("again:")) {
            again.add(order);
            known.put(order, obey(rest(order)));
        } else if (order.startsWith("each:")) {
            obey(rest(order));
        } else if (!order.startsWith("later:")) {
            known.put(order, obey(order));
        }
    }

    @Override
    public void beforeCheckpoint(Context<? extends Resource> context) { }

    @Override
    public void afterRestore(Context<? extends Resource> context) throws Exception {
        for (String order : again) {
            known.put(order, obey(rest(order)));
        }
    }

    private static Object obey(String order) throws Exception {
        String what = rest(order);
        try {
            return switch (order.split(":")[0]) {
                case "variable" -> System.getenv(what);
                case "names" -> new TreeSet<>(System.getenv().keySet().stream().filter(name -> name.startsWith(what)).toList());
                case "copy" -> new HashMap<>(System.getenv()).get(what);
                case "property" -> System.getProperty(what);
                case "properties" -> new HashMap<>(System.getProperties()).get(what);
                case "set" -> System.setProperty(what, "by the program") == null;
                case "read" -> Files.readString(Path.of(what));
                case "real" -> Files.readString(Path.of(what).toRealPath());
                case "canonical" -> stream(new File(what).getCanonicalPath());
                case "stream" -> stream(what);
                case "exists" -> Files.exists(Path.of(what));
                case "is-file" -> new File(what).isFile();
                case "list" -> list(Path.of(what));
                case "old-list" -> new TreeSet<>(List.of(new File(what).list()));
                case "count" -> count(Path.of(what));
                case "shell" -> new ProcessBuilder("sh", "-c", what).start().waitFor();
                case "log" -> log(what);
                case "wait" -> waitForEver();
                case "fail" -> fail();
                case "many" -> many(what);
                case "zone" -> ZoneId.systemDefault();
                case "zone-name" -> new StringBuilder(ZoneId.systemDefault().getId());
                case "format" -> String.format("%.1f", 1.5);
                case "connect" -> connect(Integer.parseInt(what));
                case "serve" -> serve(Integer.parseInt(what));
                case "gate" -> await(Path.of(what));
                case "trust" -> Tls.isTrusted(what);
                case "issuers" -> Tls.issuers();
                case "own-name" -> Tls.ownName();
                case "processors" -> Runtime.getRuntime().availableProcessors();
                case "direct" -> ByteBuffer.allocateDirect(Integer.parseInt(what) << 20).capacity();
                case "heap" -> ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getInit() >> 20;
                case "committed" -> Runtime.getRuntime().totalMemory() >> 20 >= Integer.parseInt(what);
                case "churn" -> churn();
                case "exhaust" -> new long[Integer.MAX_VALUE / 2].length;
                case "crash" -> crash();
                default -> order;
            };
        } catch (IOException | GeneralSecurityException | OutOfMemoryError e) {
            return e.getClass().getSimpleName();
        }
    }

    private static String stream(String path) throws IOException {
        try (InputStream in = new FileInputStream(path)) {
            return new String(in.readAllBytes());
        }
    }

    private static List<String> list(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.map(entry -> entry.getFileName().toString()).filter(name -> !name.startsWith(".")).sorted().toList();
        }
    }

    /** A store that has no file open. */
    private static int count(Path file) throws IOException {
        int count = Files.exists(file) ? Integer.parseInt(Files.readString(file)) + 1 : 1;
        Path next = Files.writeString(Path.of(file + ".next"), Integer.toString(count));
        Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
        return count;
    }

    private static boolean log(String file) throws IOException {
        Logger.getGlobal().addHandler(new FileHandler(file, 1 << 20, 5));
        return true;
    }

    private static boolean waitForEver() throws InterruptedException {
        System.out.println("WAITS");
        Thread.currentThread().join();
        return false;
    }

    private static boolean fail() {
        if (calls++ > 0) {
            throw new IllegalStateException("the new setting is of no use");
        }
        return false;
    }

    private static boolean many(String directory) {
        for (int i = 0; i < 51_000; i++) {
            new File(directory, "name" + i).exists();
        }
        return true;
    }

    private static boolean connect(int port) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.isConnected();
        }
    }

    /** Like a framework, it listens again in its callback. A client gets one byte. */
    private static boolean serve(int port) throws IOException {
        if (calls++ > 0) {
            ServerSocket listener = new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
            Thread.ofPlatform().start(() -> {
                try (listener; Socket client = listener.accept()) {
                    client.getOutputStream().write('!');
                } catch (IOException e) {
                    e.printStackTrace();
                }
            });
            System.out.println("LISTENS");
        }
        return true;
    }

    /** In a callback, waits until a named pipe is written to. */
    private static boolean await(Path pipe) throws IOException {
        return calls < 2 || Files.readAllBytes(pipe).length > 0;
    }

    private static int churn() {
        List<byte[]> kept = new ArrayList<>();
        for (int i = 0; i < 4_000; i++) {
            byte[] block = new byte[100_000];
            if (i % 10 == 0) {
                kept.add(block);
            }
        }
        System.gc();
        return kept.size();
    }

    private static boolean crash() throws Exception {
        new ProcessBuilder("kill", "-SEGV", Long.toString(ProcessHandle.current().pid())).start().waitFor();
        Thread.currentThread().join();
        return false;
    }
}
