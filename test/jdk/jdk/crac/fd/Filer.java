// SPDX-License-Identifier: GPL-2.0-only

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

/** An application that does with files what it is told: a verb, a path, and maybe a text. */
public final class Filer {
    private static final Map<String, FileChannel> OPEN = new HashMap<>();
    private static final Map<String, MappedByteBuffer> MAPPED = new HashMap<>();

    private Filer() { }

    /** Starts it, and has it carry out the commands. */
    static Jvm start(Launch launch, String... commands) throws IOException, InterruptedException {
        Jvm app = launch.main(Filer.class).start();
        app.await(Console.READY);
        tell(app, commands);
        return app;
    }

    static void tell(Jvm app, String... commands) throws IOException, InterruptedException {
        for (String command : commands) {
            Check.lacks(app.ask(command), "Exception");
        }
    }

    /** Writes the image after the commands. */
    static void checkpoint(Launch launch, String... commands) throws IOException, InterruptedException {
        try (Jvm app = start(launch, commands)) {
            app.checkpoint();
        }
    }

    /** Has a copy carry out the commands and end by itself. Returns all of its output. */
    static String inCopy(String image, String... commands) throws IOException, InterruptedException {
        try (Jvm copy = Launch.restoreFrom(image).start()) {
            copy.awaitRestore();
            tell(copy, commands);
            return quit(copy);
        }
    }

    static String quit(Jvm jvm) throws IOException, InterruptedException {
        jvm.send("quit");
        return jvm.awaitExit(0);
    }

    /** Both a restore and jcrac verify must refuse the image, with these words. */
    static void assertRefused(String image, String... words) throws IOException, InterruptedException {
        String refusal = Launch.restoreFrom(image).run(1);
        Check.contains(refusal, words);
        Check.lacks(refusal, "CRIU");
        Check.contains(Jvm.tool(1, "bin/jcrac", "verify", image), words);
    }

    public static void main(String[] args) throws IOException {
        Console.serve(command -> {
            String[] words = command.split(" ", 3);
            return obey(words[0], words[1], words.length > 2 ? words[2] : "");
        });
    }

    private static Object obey(String verb, String name, String text) throws IOException {
        FileChannel channel = OPEN.get(name);
        Path path = Path.of(name);
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        switch (verb) {
            case "open" -> OPEN.put(name, Fixtures.hold(new RandomAccessFile(name, text)).getChannel());
            case "open-appending" -> OPEN.put(name, Fixtures.hold(new FileOutputStream(name, true)).getChannel());
            case "close" -> channel.close();
            case "write" -> channel.write(ByteBuffer.wrap(bytes));
            case "read" -> {
                ByteBuffer buffer = ByteBuffer.allocate(100);
                channel.read(buffer, 0);
                return textOf(buffer.flip());
            }
            case "lock" -> {
                return Fixtures.hold(channel.tryLock(0, text.isEmpty() ? Long.MAX_VALUE : 1, text.equals("shared"))) != null;
            }
            case "map" -> MAPPED.put(name, channel.map(text.equals("rw") ? FileChannel.MapMode.READ_WRITE
                                                                         : FileChannel.MapMode.READ_ONLY, 0, channel.size()));
            case "poke" -> MAPPED.get(name).put(0, bytes);
            case "peek" -> {
                return textOf(MAPPED.get(name).slice(0, Math.min(100, MAPPED.get(name).capacity())));
            }
            case "save" -> Files.writeString(path, text);
            case "load" -> {
                return Files.readString(path);
            }
            case "mkdir" -> Files.createDirectories(path);
            case "symlink" -> Files.createSymbolicLink(path, Path.of(text));
            case "delete" -> Files.delete(path);
            case "delete-on-exit" -> new File(name).deleteOnExit();
            case "temporary" -> {
                return File.createTempFile(name, null);
            }
            default -> throw new IllegalArgumentException(verb);
        }
        return "done";
    }

    private static String textOf(ByteBuffer bytes) {
        return StandardCharsets.UTF_8.decode(bytes).toString().trim();
    }
}
