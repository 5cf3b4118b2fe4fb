// SPDX-License-Identifier: GPL-2.0-only

import java.io.IOException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;

/** What the descriptor tests and their applications share. */
final class Fixtures {
    static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");

    private static final List<Object> HELD = new ArrayList<>();

    private Fixtures() { }

    /** Writes a policy file, and returns the option that names it. */
    static String policy(String file, String rules) throws IOException {
        return "-Djdk.crac.resource-policies=" + Files.writeString(Path.of(file), rules);
    }

    /** The rules that a refusal offers, as a user would copy them. */
    static String offeredRules(String refusal) {
        return refusal.lines().filter(line -> line.matches("---|\\w+: .*")).collect(Collectors.joining("\n"));
    }

    /** Keeps the garbage collector from closing something. */
    static <T> T hold(T resource) {
        HELD.add(resource);
        return resource;
    }

    /** A port that is free now, and that the kernel will not hand to a client. */
    static int freePort() {
        while (true) {
            try (ServerSocket probe = new ServerSocket(ThreadLocalRandom.current().nextInt(10_000, 20_000), 1, LOOPBACK)) {
                return probe.getLocalPort();
            } catch (IOException e) {
                continue;
            }
        }
    }

    /** The first byte that a loopback port sends. */
    static int greeting(int port) throws IOException {
        try (Socket socket = new Socket(LOOPBACK, port)) {
            return socket.getInputStream().read();
        }
    }

    /** Calls a function of the C library. Cast the result of one that returns an int. */
    @SuppressWarnings("restricted")
    static long call(String function, long... args) {
        MemoryLayout[] layouts = new MemoryLayout[args.length];
        Arrays.fill(layouts, ValueLayout.JAVA_LONG);
        Linker linker = Linker.nativeLinker();
        try {
            return (long) linker.downcallHandle(linker.defaultLookup().findOrThrow(function),
                                                FunctionDescriptor.of(ValueLayout.JAVA_LONG, layouts))
                                .invokeWithArguments(Arrays.stream(args).boxed().toList());
        } catch (Throwable t) {
            throw new AssertionError(t);
        }
    }
}
