// SPDX-License-Identifier: GPL-2.0-only

import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Field;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SecureDirectoryStream;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import jdk.crac.Context;
import jdk.crac.Core;
import jdk.crac.Resource;

/**
 * A server that does what it is told. Its arguments are a port and the orders for its start, and the query of a
 * request is another order. An order has words, separated by commas.
 */
@SuppressWarnings("restricted")
public final class Clerk {
    private final List<Object> held = new ArrayList<>();
    private final List<Random> generators = List.of(new Random(), SecureRandom.getInstance("SHA1PRNG"));
    private final List<Random> twins = new ArrayList<>();
    private OutputStream journal;
    private int lastNumber;
    private InputStream input;
    private Path scratch;
    private File openFile;
    private RandomAccessFile open;
    private MappedByteBuffer mapped;
    private MemorySegment pointer;
    private byte[] ballast;
    private volatile String callbackLoaders = "";

    private Clerk() throws Exception { }

    public static void main(String[] args) throws Throwable {
        Clerk clerk = new Clerk();
        for (int i = 1; i < args.length; i++) {
            clerk.obey(args[i].split(","));
        }
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(args[0])), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                int status = 200;
                Object answer;
                try {
                    answer = clerk.obey(exchange.getRequestURI().getQuery().split(","));
                } catch (Throwable t) {
                    status = 500;
                    answer = t;
                }
                exchange.sendResponseHeaders(status, 0);
                exchange.getResponseBody().write(String.valueOf(answer).getBytes());
            }
        });
        server.start();
    }

    private Object obey(String[] words) throws Throwable {
        String first = words.length > 1 ? words[1] : "";
        switch (words[0]) {
            case "ping" -> { }
            case "journal" -> {
                journal = new FileOutputStream(first, true);
                lastNumber = Files.readAllLines(Path.of(first)).size();
            }
            case "next" -> {
                journal.write((++lastNumber + "\n").getBytes());
                return lastNumber;
            }
            case "open" -> input = new FileInputStream(first);
            case "read" -> {
                return new String(input.readNBytes(4));
            }
            case "scratch" -> makeScratch(first);
            case "put" -> Files.writeString(scratch.resolve(first), words[2]);
            case "get" -> {
                try (InputStream in = new FileInputStream(scratch.resolve(first).toFile())) {
                    return new String(in.readAllBytes());
                }
            }
            case "list" -> {
                try (Stream<Path> files = Files.list(scratch)) {
                    return String.join(" ", files.map(file -> scratch.relativize(file).toString()).sorted().toList());
                }
            }
            case "remove" -> {
                try (var parent = (SecureDirectoryStream<Path>) Files.newDirectoryStream(scratch.getParent());
                     var folder = parent.newDirectoryStream(scratch.getFileName())) {
                    folder.deleteFile(Path.of(first));
                }
            }
            case "cat" -> {
                return output("cat", scratch.resolve(first).toString());
            }
            case "paths" -> {
                return scratch + " " + scratch.toRealPath() + " " + scratch.toFile().getCanonicalPath();
            }
            case "write" -> {
                open.writeBytes(first);
                mapped.put(0, (byte) first.charAt(0));
            }
            case "written" -> {
                return Files.readString(openFile.toPath()) + " " + Files.readString(scratch.resolve("mapped"));
            }
            case "native-open" -> call("open", Arena.global().allocateFrom(scratch.resolve("kept").toString()), 1);
            case "child-writes" -> output("touch", scratch.resolve("foreign").toString());
            case "change" -> changeFiles(Path.of(first));
            case "clean-at-exit" -> Runtime.getRuntime().addShutdownHook(new Thread(() -> remove(new File(first))));
            case "env" -> {
                return System.getenv(first);
            }
            case "keep-env" -> held.add(System.getenv(first));
            case "child-env" -> {
                return output("env");
            }
            case "put-env" -> putVariable(first, words[2]);
            case "run" -> {
                ProcessBuilder builder = new ProcessBuilder(first);
                builder.environment().put("MORE", "");
                return new String(builder.start().getInputStream().readAllBytes());
            }
            case "point-at" -> {
                pointer = Arena.global().allocate(ValueLayout.JAVA_LONG);
                pointer.set(ValueLayout.JAVA_LONG, 0, call("getenv", Arena.global().allocateFrom(first)));
            }
            case "pointed-at" -> {
                return pointer.get(ValueLayout.ADDRESS, 0).reinterpret(1024).getString(0);
            }
            case "timer" -> createTimer(Integer.parseInt(first), Integer.parseInt(words[2]), Long.parseLong(words[3]));
            case "threads" -> {
                for (int i = 0; i < Integer.parseInt(first); i++) {
                    Thread.ofPlatform().daemon().stackSize(128 << 10).start(new Semaphore(0)::acquireUninterruptibly);
                }
            }
            case "resource" -> register(first.equals("failing"));
            case "loaders" -> {
                return callbackLoaders;
            }
            case "twins" -> makeTwins();
            case "predicted" -> {
                return Stream.of(0, 1).filter(i -> generators.get(i).nextLong() == twins.get(i).nextLong()).count();
            }
            case "fill" -> {
                ballast = ballast == null ? new byte[Integer.parseInt(first) << 20] : ballast;
                Arrays.fill(ballast, (byte) (ballast[0] + 1));
            }
            case "filled" -> {
                return IntStream.range(0, ballast.length).allMatch(i -> ballast[i] == ballast[0]) ? ballast[0] : "torn";
            }
            case "user" -> {
                return Files.getOwner(Path.of(first)).getName();
            }
            default -> throw new IllegalArgumentException(words[0]);
        }
        return "done";
    }

    private void makeScratch(String parent) throws IOException {
        scratch = parent.isEmpty() ? Files.createTempDirectory("clerk") : Files.createTempDirectory(Path.of(parent), "clerk");
        Files.writeString(scratch.resolve("kept"), "start");
        try (RandomAccessFile file = new RandomAccessFile(scratch.resolve("mapped").toFile(), "rw")) {
            file.writeBytes("?");
            mapped = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, 1);
        }
        openFile = File.createTempFile("clerk", null);
        open = new RandomAccessFile(openFile, "rw");
        open.writeBytes("start");
    }

    @SuppressWarnings("unchecked")
    private static void putVariable(String name, String value) throws ReflectiveOperationException {
        Field inner = System.getenv().getClass().getDeclaredField("m");
        inner.setAccessible(true);
        ((Map<String, String>) inner.get(System.getenv())).put(name, value);
    }

    /** They know the generators' state, as the reader of an image does. */
    private void makeTwins() throws Exception {
        for (Random generator : generators) {
            generator.nextLong();
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
                out.writeObject(generator);
            }
            twins.add((Random) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject());
        }
    }

    /** Each kind of change, once. */
    private static void changeFiles(Path folder) throws IOException {
        if (!Boolean.parseBoolean(System.getProperty("changed")) && jdk.crac.management.CRaCMXBean.getCRaCMXBean().getRestoreTime() > 0) {
            System.setProperty("changed", "true");
            Files.writeString(folder.resolve("written"), "other");
            Files.writeString(Files.createDirectories(folder.resolve("new/below")).resolve("file"), "new");
            // A copy beside this one may have come first.
            if (Files.deleteIfExists(folder.resolve("link"))) {
                Files.move(folder.resolve("moved"), folder.resolve("elsewhere"));
            }
        }
    }

    private static void remove(File file) {
        for (File below : file.isDirectory() ? file.listFiles() : new File[0]) {
            remove(below);
        }
        file.delete();
    }

    private static String output(String... command) throws Exception {
        Process child = new ProcessBuilder(command).start();
        try (InputStream out = child.getInputStream()) {
            return new String(out.readAllBytes());
        } finally {
            child.waitFor();
            child.destroy();
        }
    }

    private void register(boolean fails) throws InterruptedException {
        Resource resource = new Resource() {
            @Override
            public void beforeCheckpoint(Context<? extends Resource> context) {
                callbackLoaders = Thread.currentThread().getContextClassLoader().getName();
            }

            @Override
            public void afterRestore(Context<? extends Resource> context) throws IOException {
                callbackLoaders += " " + Thread.currentThread().getContextClassLoader().getName();
                if (fails) {
                    throw new IOException("no database");
                }
            }
        };
        Thread thread = new Thread(() -> Core.getGlobalContext().register(resource));
        thread.setContextClassLoader(new URLClassLoader("fat-jar", new URL[0], Clerk.class.getClassLoader()));
        held.addAll(List.of(resource, thread.getContextClassLoader()));
        thread.start();
        thread.join();
    }

    /** The notification is one of the SIGEV_ constants. */
    private static void createTimer(int clock, int notification, long seconds) throws Throwable {
        MemorySegment event = Arena.global().allocate(64, 8);
        event.set(ValueLayout.JAVA_INT, 8, 27);
        event.set(ValueLayout.JAVA_INT, 12, notification);
        event.set(ValueLayout.JAVA_INT, 16, (int) ProcessHandle.current().pid());
        MemorySegment timer = Arena.global().allocate(ValueLayout.ADDRESS);
        MemorySegment setting = Arena.global().allocateFrom(ValueLayout.JAVA_LONG, 0, 0, seconds, 0);
        if ((int) call("timer_create", clock, event, timer) != 0
            || (int) call("timer_settime", timer.get(ValueLayout.ADDRESS, 0), 0, setting, MemorySegment.NULL) != 0) {
            throw new IOException("cannot set a timer");
        }
    }

    private static long call(String function, Object... arguments) throws Throwable {
        MemoryLayout[] types = Stream.of(arguments).map(each -> each instanceof Integer ? ValueLayout.JAVA_INT : ValueLayout.ADDRESS)
                                     .toArray(MemoryLayout[]::new);
        SymbolLookup libraries = Linker.nativeLinker().defaultLookup().or(SymbolLookup.libraryLookup("librt.so.1", Arena.global()));
        return (long) Linker.nativeLinker().downcallHandle(libraries.findOrThrow(function), FunctionDescriptor.of(ValueLayout.JAVA_LONG, types))
                            .invokeWithArguments(arguments);
    }
}
