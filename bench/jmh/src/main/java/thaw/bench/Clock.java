// SPDX-License-Identifier: GPL-2.0-only

package thaw.bench;

import org.openjdk.jmh.annotations.Benchmark;

/** Reading the clock, to which a restore adds an offset. */
public class Clock extends Settings {
    @Benchmark
    public long nanoTime() {
        return System.nanoTime();
    }
}
