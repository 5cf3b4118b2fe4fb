// SPDX-License-Identifier: GPL-2.0-only

import java.io.Console;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** A tool with one habit of real ones, which its first argument names. The others are its operands. */
public final class Habits {
    private static final Map<Path, String> TEXTS = new HashMap<>();
    private static String rules;
    private static Path home;
    private static ExecutorService pool;
    private static int runs;

    private Habits() { }

    private static void write(String name, String text) {
        try {
            Files.writeString(Path.of(name), text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static void main(String[] args) throws Exception {
        String operand = args[args.length - 1];
        switch (args[0]) {
            case "property" -> {
                if (args[1].startsWith("-D")) {
                    System.setProperty(args[1].substring(2), "true");
                }
                IO.println("skip " + System.getProperty("skip"));
            }
            case "rules" -> IO.println(rules = rules != null ? rules : Files.readString(Path.of(args[1])));
            case "home" -> IO.println(Files.readString((home = home != null ? home : Path.of("sub").toAbsolutePath()).resolve(operand)));
            case "cache" -> {
                Path path = Path.of(operand).toAbsolutePath();
                if (!TEXTS.containsKey(path)) {
                    TEXTS.put(path, Files.readString(path));
                }
                IO.println(TEXTS.get(path));
            }
            case "copy" -> write(operand, Files.readString(Path.of(args[1])));
            case "delete" -> new File(operand).deleteOnExit();
            case "hook" -> Runtime.getRuntime().addShutdownHook(new Thread(() -> write(operand, "hook")));
            case "pool" -> {
                pool = pool != null ? pool : new ThreadPoolExecutor(0, 1, 300, TimeUnit.MILLISECONDS, new LinkedBlockingQueue<>());
                pool.submit(() -> {
                    Thread.sleep(100);
                    write(operand, "pool");
                    return null;
                });
                if (operand.equals("Warm.txt")) {
                    Thread.sleep(200);
                    System.exit(0);
                }
            }
            case "prompt" -> {
                Console console = System.console();
                IO.println(console == null ? "no console" : "typed " + (console.readPassword("Password: ") != null));
            }
            case "count" -> IO.println("run " + ++runs);
            case "litter" -> write(++runs == 1 ? "first" : "later", "");
            case "clock" -> IO.println("now " + System.nanoTime() + "\ntook " + ++runs + " ms");
            default -> throw new IllegalArgumentException(args[0]);
        }
    }
}
