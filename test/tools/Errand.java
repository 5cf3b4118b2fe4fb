// SPDX-License-Identifier: GPL-2.0-only

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A command-line tool with the habits of many. Its first argument says how it ends. */
public final class Errand {
    private Errand() { }

    public static synchronized void main(String[] args) throws IOException {
        new FileInputStream("input").read();
        // It reads ahead of what it uses, and closes its output.
        try (PrintWriter out = new PrintWriter(System.out)) {
            out.println(List.of(args) + " read " + (char) System.in.read() + " in " + new File("").getAbsolutePath()
                        + " of " + Files.readString(Path.of("input")) + " with " + System.getenv("OLD") + " " + System.getenv("NEW"));
        }
        switch (args[0]) {
            case "return" -> new Thread(() -> {
                new File("late").mkdir();
            }).start();
            case "throw" -> throw new IllegalStateException("thrown");
            case "halt" -> Runtime.getRuntime().halt(0);
            default -> System.exit(Integer.parseInt(args[0]));
        }
    }
}
