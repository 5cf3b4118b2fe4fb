// SPDX-License-Identifier: GPL-2.0-only

import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.concurrent.Callable;

import jdk.crac.Core;
import jdk.crac.RestoreException;

/** Takes its own checkpoint, with the file that its arguments name in use. A copy tells what it sees, and stays. */
public final class Witness {
    private Witness() { }

    public static void main(String[] args) throws Exception {
        Callable<String> file = args.length > 0 ? use(args[0], args[1]) : () -> "";
        try {
            Core.checkpointRestore();
        } catch (RestoreException e) {
            e.printStackTrace();
        }
        tell("file", file.call());
        tell("directory", Path.of("/proc/self/cwd").toRealPath().toString());
        for (String name : new String[] { "old", "new" }) {
            tell(name + "-property", System.getProperty(name));
            tell(name + "-variable", System.getenv(name));
        }
        System.out.println("DONE");
        Thread.sleep(Long.MAX_VALUE);
    }

    /** Opens a file, and returns what a copy does with it. */
    private static Callable<String> use(String how, String path) throws Exception {
        switch (how) {
            case "read" -> {
                InputStream in = new FileInputStream(path);
                in.skipNBytes(1);
                return () -> new String(in.readAllBytes());
            }
            case "append" -> {
                FileOutputStream out = new FileOutputStream(path, true);
                return () -> {
                    out.write('+');
                    return "";
                };
            }
            case "map" -> {
                try (FileChannel channel = FileChannel.open(Path.of(path))) {
                    ByteBuffer mapped = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size());
                    return () -> StandardCharsets.UTF_8.decode(mapped).toString();
                }
            }
            case "resource" -> {
                return () -> new String(Witness.class.getResourceAsStream(path).readAllBytes());
            }
            default -> throw new IllegalArgumentException(how);
        }
    }

    private static void tell(String name, String value) {
        System.out.println("SEES " + name + " " + URLEncoder.encode(String.valueOf(value), StandardCharsets.UTF_8));
    }
}
