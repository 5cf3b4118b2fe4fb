// SPDX-License-Identifier: GPL-2.0-only

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

import com.sun.net.httpserver.HttpServer;

import jdk.crac.Context;
import jdk.crac.Core;
import jdk.crac.Resource;

/** Answers with the number of processes that have served, the earlier ones that have run its callback, and a variable. */
public final class Rehearsed implements Resource {
    private static final Set<Long> PROCESSES = ConcurrentHashMap.newKeySet();
    private static final Set<Long> CALLED_BACK = ConcurrentHashMap.newKeySet();
    private static final List<Object> HELD = new ArrayList<>();
    private static final String SETTING = System.getenv("SETTING");

    private Rehearsed() { }

    public static void main(String[] args) throws IOException {
        String habit = args[1];
        if (habit.equals("callback")) {
            HELD.add(new Rehearsed());
            Core.getGlobalContext().register((Resource) HELD.getLast());
        }
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(args[0])), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                if (PROCESSES.add(ProcessHandle.current().pid()) && PROCESSES.size() == 2) {
                    HELD.add(habit.equals("child") ? new ProcessBuilder("cat").start() : UUID.randomUUID());
                }
                long restores = CALLED_BACK.stream().filter(pid -> pid != ProcessHandle.current().pid()).count();
                exchange.sendResponseHeaders(200, 0);
                exchange.getResponseBody().write((PROCESSES.size() + "|" + restores + "|" + SETTING).getBytes(StandardCharsets.UTF_8));
            }
        });
        server.start();
    }

    @Override
    public void beforeCheckpoint(Context<? extends Resource> context) { }

    @Override
    public void afterRestore(Context<? extends Resource> context) {
        CALLED_BACK.add(ProcessHandle.current().pid());
    }
}
