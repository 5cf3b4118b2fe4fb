// SPDX-License-Identifier: GPL-2.0-only

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.spi.ToolProvider;
import java.util.zip.CRC32;

import jdk.crac.Core;

/**
 * Holds memory of every kind, takes a checkpoint, and then does what the property {@code then}
 * lists. It prints CHECKED once a copy has found all of it unchanged.
 */
public final class Keeper {
    private static final int MIB = 1 << 20;

    private final byte[] text = "the quick brown fox ".repeat(8 * MIB / 20).getBytes();
    private final byte[] noise = new byte[2 * MIB];
    private final byte[] zeros = new byte[4 * MIB];
    private final ByteBuffer direct = ByteBuffer.allocateDirect(MIB).put(text, 0, MIB).flip();
    private final long digest;
    private byte[] ballast = new byte[Integer.getInteger("ballast", 0) * MIB];

    private Keeper() {
        new Random(1).nextBytes(noise);
        Arrays.fill(ballast, (byte) 1);
        digest = digest();
    }

    /** Runs the disassembler too, whose classes are in metaspace and in the code cache. */
    private long digest() {
        CRC32 sum = new CRC32();
        List.of(text, noise, zeros).forEach(sum::update);
        sum.update(direct.duplicate());
        StringWriter listing = new StringWriter();
        PrintWriter out = new PrintWriter(listing);
        ToolProvider.findFirst("javap").orElseThrow().run(out, out, "-c", "java.util.Arrays");
        sum.update(listing.toString().getBytes());
        return sum.getValue();
    }

    public static void main(String[] args) throws Exception {
        Keeper keeper = new Keeper();
        Core.checkpointRestore();
        for (String step : System.getProperty("then", "check").split(",")) {
            keeper.take(step);
        }
    }

    private void take(String step) throws Exception {
        switch (step) {
            case "check" -> System.out.println(digest() == digest ? "CHECKED" : "CHANGED");
            case "fork" -> System.out.println("FORKED " + new ProcessBuilder("true").start().waitFor());
            case "checkpoint" -> Core.checkpointRestore();
            case "write" -> {
                try (FileChannel file = FileChannel.open(Files.createTempFile(Path.of("."), null, null),
                                                         StandardOpenOption.WRITE)) {
                    System.out.println("WROTE " + file.write(direct.duplicate()));
                }
            }
            case "free" -> {
                ballast = null;
                System.gc();
            }
            case "tell" -> Files.createFile(Path.of("told"));
            case "wait" -> {
                System.out.println("WAITING");
                while (!Files.exists(Path.of(System.getProperty("until", "never")))) {
                    Thread.sleep(10);
                }
            }
            default -> throw new IllegalArgumentException(step);
        }
    }
}
