// SPDX-License-Identifier: GPL-2.0-only

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;

/**
 * Keeps a given amount of live data in the heap, after making a given amount of garbage.
 *
 * <p>Usage: {@code Occupant LIVE_MIB GARBAGE_MIB REQUEST_FILE}. Whenever the file appears, the
 * program checks all its data and deletes the file. That takes no open descriptor, and so works
 * alike under CRaC and under plain CRIU.
 */
public final class Occupant {
    // With its header, a chunk takes 1 KiB.
    private static final int WORDS_PER_CHUNK = 126;
    private static final int CHUNKS_PER_MIB = 1024;
    // This share of the garbage is live for a while, and so reaches the old generation.
    private static final int ONE_SURVIVOR_IN = 16;
    private static final int POLL_MILLIS = 10;

    // Keeps the compiler from removing the allocation of garbage.
    private static volatile long[] sink;

    private Occupant() {
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        long[][] live = new long[Integer.parseInt(args[0]) * CHUNKS_PER_MIB][];
        for (int index = 0; index < live.length; index++) {
            live[index] = chunk(index);
        }
        churn(live, Integer.parseInt(args[1]) * CHUNKS_PER_MIB);

        Path request = Path.of(args[2]);
        while (true) {
            if (Files.exists(request)) {
                verify(live);
                Files.delete(request);
            }
            Thread.sleep(POLL_MILLIS);
        }
    }

    private static void churn(long[][] live, int chunks) {
        SplittableRandom random = new SplittableRandom(1);
        for (int count = 0; count < chunks; count++) {
            int index = random.nextInt(live.length);
            if (count % ONE_SURVIVOR_IN == 0) {
                live[index] = chunk(index);
            } else {
                sink = chunk(index);
            }
        }
    }

    private static void verify(long[][] live) {
        for (int index = 0; index < live.length; index++) {
            for (int offset = 0; offset < WORDS_PER_CHUNK; offset++) {
                if (live[index][offset] != word(index, offset)) {
                    throw new AssertionError("Word " + offset + " of chunk " + index + " has changed");
                }
            }
        }
    }

    private static long[] chunk(int index) {
        long[] chunk = new long[WORDS_PER_CHUNK];
        for (int offset = 0; offset < WORDS_PER_CHUNK; offset++) {
            chunk[offset] = word(index, offset);
        }
        return chunk;
    }

    /** Never zero and never repeated, so that no page can be skipped or shared. */
    private static long word(int index, int offset) {
        return ((long) index * WORDS_PER_CHUNK + offset + 1) * 0x9E3779B97F4A7C15L;
    }
}
