// SPDX-License-Identifier: GPL-2.0-only

import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;

import jdk.crac.Core;

/** Holds the variable SECRET in its heap, in a temporary file and in a deleted one, and takes a checkpoint. */
public final class Secrets {
    private Secrets() { }

    public static void main(String[] args) throws Exception {
        byte[] secret = System.getenv("SECRET").repeat(1000).getBytes();
        Path kept = Files.write(Files.createTempFile("kept", null), secret);
        Path gone = Files.write(Files.createTempFile("gone", null), secret);
        try (RandomAccessFile deleted = new RandomAccessFile(gone.toFile(), "rw")) {
            Files.delete(gone);
            Core.checkpointRestore();
            System.out.println("SAME " + (Files.readString(kept).equals(new String(secret)) && deleted.readLine().equals(new String(secret))));
        }
        if (Boolean.getBoolean("again")) {
            Core.checkpointRestore();
        }
    }
}
