// SPDX-License-Identifier: GPL-2.0-only

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;

import com.sun.management.OperatingSystemMXBean;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import jdk.crac.Context;
import jdk.crac.Core;
import jdk.crac.Resource;

/**
 * Takes the place of the example service in examples/container. {@code /original} describes the container that took
 * the checkpoint, and {@code /copy} the one that restored it.
 */
public final class Service implements Resource {
    private static final Service SERVICE = new Service();

    private final Random random = new Random();
    private final Map<String, String> pages = new TreeMap<>(Map.of("/actuator/health", "UP"));
    private HttpServer server;

    private Service() { }

    @Override
    public void beforeCheckpoint(Context<? extends Resource> context) throws IOException {
        server.stop(0);
        pages.put("/original", describe());
    }

    @Override
    public void afterRestore(Context<? extends Resource> context) throws IOException {
        pages.put("/copy", describe());
        listen();
    }

    private void listen() throws IOException {
        server = HttpServer.create(new InetSocketAddress(System.getenv("SERVER_ADDRESS"), 8080), 0, "/", this::answer);
        server.start();
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            String page = pages.get(exchange.getRequestURI().getPath());
            exchange.sendResponseHeaders(page == null ? 404 : 200, 0);
            exchange.getResponseBody().write(String.valueOf(page).getBytes(StandardCharsets.UTF_8));
        }
    }

    private String describe() throws IOException {
        Map<String, Object> facts = new TreeMap<>();
        facts.put("Random", random.nextLong());
        facts.put("Uuid", UUID.randomUUID());
        facts.put("JavaPid", ProcessHandle.current().pid());
        facts.put("Variable", System.getenv("HOSTNAME"));
        facts.put("LocalHost", InetAddress.getLocalHost());
        facts.put("Processors", Runtime.getRuntime().availableProcessors());
        facts.put("Memory", ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize());
        facts.put("ReadOnly", Files.getFileStore(Path.of("/")).isReadOnly());
        facts.put("FileSystem", Files.getFileStore(Path.of("/")).type());
        facts.put("Kernel", read("/proc/sys/kernel/osrelease"));
        facts.put("Yama", read("/proc/sys/kernel/yama/ptrace_scope"));
        facts.put("AppArmor", read("/proc/self/attr/current"));
        facts.put("UidMap", read("/proc/self/uid_map").lines().findFirst().orElse(""));
        return facts.entrySet().stream().map(fact -> fact.getKey() + ": " + fact.getValue() + "\n")
            .collect(Collectors.joining()) + read("/proc/self/status");
    }

    /** gVisor lacks some of these files. */
    private static String read(String path) throws IOException {
        return Files.exists(Path.of(path)) ? Files.readString(Path.of(path)).strip() : "none";
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        Core.getGlobalContext().register(SERVICE);
        SERVICE.listen();
        // The server's thread, which keeps the JVM alive, ends at the checkpoint.
        Thread.currentThread().join();
    }
}
