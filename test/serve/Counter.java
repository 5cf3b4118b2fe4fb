// SPDX-License-Identifier: GPL-2.0-only

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

import com.sun.net.httpserver.HttpServer;
import jdk.crac.Context;
import jdk.crac.Core;
import jdk.crac.Resource;

/** Counts the requests that it sees. Its arguments are a port, and how it waits for its clients. */
public final class Counter implements Resource {
    private static final AtomicInteger COUNT = new AtomicInteger();
    private static Counter instance;

    private final InetSocketAddress address;
    private final String kind;
    private ServerSocket listener;

    private Counter(int port, String kind) {
        this.address = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
        this.kind = kind;
    }

    public static void main(String[] args) throws Exception {
        instance = new Counter(Integer.parseInt(args[0]), args[1]);
        Core.getGlobalContext().register(instance);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("HOOK " + COUNT)));
        instance.listen();
        System.out.println("LISTENING");
    }

    /** The path is the milliseconds that the answer takes. */
    private static byte[] answer(String path) {
        int count = COUNT.incrementAndGet();
        try {
            Thread.sleep(Integer.parseInt(path.substring(1)));
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        return (count + " " + ProcessHandle.current().pid() + " " + ThreadLocalRandom.current().nextLong()).getBytes();
    }

    private void listen() throws IOException {
        if (kind.equals("selector")) {
            HttpServer server = HttpServer.create(address, 0);
            server.setExecutor(task -> new Thread(task).start());
            server.createContext("/", exchange -> {
                byte[] body = answer(exchange.getRequestURI().getPath());
                exchange.sendResponseHeaders(200, body.length);
                exchange.getResponseBody().write(body);
                exchange.close();
            });
            server.start();
        } else if (!kind.equals("silent")) {
            ServerSocket bound = new ServerSocket();
            bound.bind(address);
            listener = bound;
            Thread.ofPlatform().daemon(kind.equals("virtual")).start(() -> accept(bound));
        }
        if (kind.equals("virtual") || kind.equals("silent")) {
            new Thread(new Semaphore(0)::acquireUninterruptibly).start();
        }
    }

    private void accept(ServerSocket bound) {
        try {
            while (true) {
                Socket client = bound.accept();
                (kind.equals("virtual") ? Thread.ofVirtual() : Thread.ofPlatform()).start(() -> converse(client));
            }
        } catch (IOException e) {
            System.out.println("CLOSED " + e.getMessage());
        }
    }

    private void converse(Socket client) {
        try (client) {
            client.setSoTimeout(kind.equals("rebinding") ? 600_000 : 0);
            BufferedReader lines = new BufferedReader(new InputStreamReader(client.getInputStream()));
            for (String first; (first = lines.readLine()) != null; ) {
                String path = first.split(" ")[1];
                for (String header = first; header != null && !header.isEmpty(); ) {
                    header = lines.readLine();
                }
                if (kind.equals("reading")) {
                    new Thread(() -> reply(client, path)).start();
                } else {
                    reply(client, path);
                }
            }
        } catch (IOException e) {
            System.out.println("LOST " + e.getMessage());
        }
    }

    private static void reply(Socket client, String path) {
        String body = new String(answer(path));
        try {
            client.getOutputStream().write(("HTTP/1.1 200 OK\r\nContent-Length: " + body.length() + "\r\n\r\n" + body).getBytes());
        } catch (IOException e) {
            System.out.println("CUT " + e.getMessage());
        }
    }

    @Override
    public void beforeCheckpoint(Context<? extends Resource> context) throws IOException {
        if (kind.equals("rebinding")) {
            listener.close();
        }
        if (Files.exists(Path.of("refuse"))) {
            throw new IOException("told to refuse");
        }
    }

    @Override
    public void afterRestore(Context<? extends Resource> context) throws IOException {
        if (kind.equals("rebinding")) {
            listen();
        }
    }
}
