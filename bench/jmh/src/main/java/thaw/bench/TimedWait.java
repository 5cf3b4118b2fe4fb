// SPDX-License-Identifier: GPL-2.0-only

package thaw.bench;

import java.util.concurrent.locks.LockSupport;

import org.openjdk.jmh.annotations.Benchmark;

/** The shortest timed waits, each of which passes the gate that a checkpoint closes. */
public class TimedWait extends Settings {
    @Benchmark
    public void park() {
        LockSupport.parkNanos(1);
    }

    @Benchmark
    public void sleep() throws InterruptedException {
        Thread.sleep(0, 1);
    }
}
