// SPDX-License-Identifier: GPL-2.0-only

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** 32 MiB of live data, spread over a heap that is otherwise full of garbage. */
final class Heap {
    private static final int BLOCK_BYTES = 32 * 1024;
    private static final int LIVE_BLOCKS = 1024;

    private final long[][] live = new long[LIVE_BLOCKS][];

    /** Holds this much at once, drops all but the live data, and returns the bytes at the peak. */
    long churn(int mebibytes) {
        int count = mebibytes * (1024 * 1024 / BLOCK_BYTES);
        List<long[]> all = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int slot = i * LIVE_BLOCKS / count;
            live[slot] = fill(new long[BLOCK_BYTES / Long.BYTES], slot);
            all.add(live[slot]);
        }
        return (long) all.size() * BLOCK_BYTES;
    }

    /** Reads all live data, and allocates next to nothing. */
    boolean isIntact() {
        long[] expected = new long[BLOCK_BYTES / Long.BYTES];
        for (int slot = 0; slot < LIVE_BLOCKS; slot++) {
            if (!Arrays.equals(live[slot], fill(expected, slot))) {
                return false;
            }
        }
        return true;
    }

    private static long[] fill(long[] block, int slot) {
        Arrays.fill(block, ~slot);
        return block;
    }
}
