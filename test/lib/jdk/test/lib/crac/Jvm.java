// SPDX-License-Identifier: GPL-2.0-only

package jdk.test.lib.crac;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * A running process under test, with stdout and stderr as one stream of lines.
 * A restored JVM is the restore command's own process, so {@link #pid} names it too.
 */
public final class Jvm implements AutoCloseable {
    /** The status of a JVM that its checkpoint has ended. */
    public static final int CHECKPOINTED = 137;

    private static final long PATIENCE_SECONDS = 100;

    private final Process process;
    private final Thread reader;
    private final List<String> lines = new ArrayList<>();
    private int consumed;
    private boolean ended;
    private boolean restoring;

    Jvm(ProcessBuilder builder) throws IOException {
        restoring = builder.command().stream().anyMatch(word -> word.startsWith("-XX:CRaCRestoreFrom="));
        System.out.println("$ " + String.join(" ", builder.command()));
        process = builder.redirectErrorStream(true).start();
        reader = Thread.ofPlatform().daemon().start(this::read);
    }

    /** Runs a tool of the JDK, which must end with the given status, and returns its output. */
    public static String tool(int status, String name, String... args) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(Launch.jdkFile(name)));
        command.addAll(List.of(args));
        try (Jvm tool = new Jvm(new ProcessBuilder(command))) {
            return tool.awaitExit(status);
        }
    }

    private void read() {
        try (BufferedReader in = process.inputReader(StandardCharsets.UTF_8)) {
            for (String line; (line = in.readLine()) != null; ) {
                System.out.println("[" + pid() + "] " + line);
                synchronized (this) {
                    lines.add(line);
                    notifyAll();
                }
            }
        } catch (IOException e) {
            System.out.println("[" + pid() + "] " + e);
        }
        synchronized (this) {
            ended = true;
            notifyAll();
        }
    }

    public long pid() {
        return process.pid();
    }

    public ProcessHandle handle() {
        return process.toHandle();
    }

    /** Waits for the next line that holds the marker, and returns what follows the marker. */
    public synchronized String await(String marker) throws InterruptedException {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
        while (true) {
            while (consumed < lines.size()) {
                String line = lines.get(consumed++);
                if (line.contains(marker)) {
                    return line.substring(line.indexOf(marker) + marker.length()).strip();
                }
            }
            long left = deadline - System.nanoTime();
            Check.that(!ended && left > 0, "<" + marker + "> in:\n" + output());
            TimeUnit.NANOSECONDS.timedWait(this, left);
        }
    }

    /** Writes a line to stdin. */
    public void send(String line) throws IOException {
        process.getOutputStream().write((line + "\n").getBytes(StandardCharsets.UTF_8));
        process.getOutputStream().flush();
    }

    /** Sends a command to a {@link Console}, and returns its answer. A copy finishes its restore first. */
    public String ask(String command) throws IOException, InterruptedException {
        if (restoring) {
            awaitRestore();
        }
        return askAtOnce(command);
    }

    /** Like {@link #ask}, but a copy may answer before or between its callbacks. */
    public String askAtOnce(String command) throws IOException, InterruptedException {
        send(command);
        return await(Console.ANSWER);
    }

    /**
     * Waits until a copy of a {@link Console} that jcmd checkpointed has run all of its
     * callbacks. Its other threads do not wait for that, and may answer earlier.
     */
    public void awaitRestore() throws IOException, InterruptedException {
        restoring = false;
        askAtOnce(Console.AWAIT_RESTORE);
    }

    /** Runs jcmd on this JVM; it must end with the given status. Returns its output. */
    public String jcmd(int status, String... command) throws IOException, InterruptedException {
        List<String> args = new ArrayList<>(List.of(Long.toString(pid())));
        args.addAll(List.of(command));
        return tool(status, "bin/jcmd", args.toArray(String[]::new));
    }

    /** Takes a checkpoint with jcmd, which must succeed and end the JVM. Returns jcmd's output. */
    public String checkpoint(String... arguments) throws IOException, InterruptedException {
        String answer = jcmd(0, Stream.concat(Stream.of("JDK.checkpoint"), Stream.of(arguments)).toArray(String[]::new));
        awaitExit(CHECKPOINTED);
        return answer;
    }

    /** Asks for a checkpoint with jcmd, which must fail. Returns jcmd's output. */
    public String refusedCheckpoint() throws IOException, InterruptedException {
        return jcmd(1, "JDK.checkpoint");
    }

    /** Waits for the end, which must be the given status, and returns all output. */
    public String awaitExit(int status) throws InterruptedException {
        Check.that(process.waitFor(PATIENCE_SECONDS, TimeUnit.SECONDS), "an exit after:\n" + output());
        reader.join(TimeUnit.SECONDS.toMillis(PATIENCE_SECONDS));
        Check.that(process.exitValue() == status,
                   "status " + status + " but got " + process.exitValue() + " after:\n" + output());
        return output();
    }

    public synchronized String output() {
        return String.join("\n", lines);
    }

    /** Kills the process, if it still runs. */
    @Override
    public void close() {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly().onExit().join();
    }
}
