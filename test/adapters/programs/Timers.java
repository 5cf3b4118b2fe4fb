// SPDX-License-Identifier: GPL-2.0-only

import java.lang.management.ManagementFactory;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

import io.netty.util.HashedWheelTimer;
import io.netty.util.concurrent.DefaultEventExecutor;

/** Has a task that runs every hour, and timeouts after one day and after thirty. */
public final class Timers {
    private Timers() { }

    public static void main(String[] args) throws Exception {
        AtomicInteger runs = new AtomicInteger();
        AtomicInteger timeouts = new AtomicInteger();
        DefaultEventExecutor executor = new DefaultEventExecutor();
        executor.scheduleAtFixedRate(runs::incrementAndGet, 1, 1, TimeUnit.HOURS);
        HashedWheelTimer wheel = new HashedWheelTimer(1, TimeUnit.MILLISECONDS, 8);
        wheel.newTimeout(_ -> timeouts.incrementAndGet(), 1, TimeUnit.DAYS);
        wheel.newTimeout(_ -> timeouts.incrementAndGet(), 30, TimeUnit.DAYS);
        Desk.serve(words -> {
            if (words[0].equals("runs")) {
                return executor.schedule(runs::get, 50, TimeUnit.MILLISECONDS).get();
            }
            CompletableFuture<Long> computed = new CompletableFuture<>();
            wheel.newTimeout(_ -> computed.complete(ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime()), 20, TimeUnit.MILLISECONDS);
            long seconds = TimeUnit.NANOSECONDS.toSeconds(computed.get());
            return timeouts.get() + " " + seconds;
        });
    }
}
