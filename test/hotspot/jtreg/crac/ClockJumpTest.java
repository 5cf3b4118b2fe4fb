// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary nanoTime and timed waits go on when the monotonic clock has jumped either way
 * @library /test/lib
 * @run driver ClockJumpTest
 */

import java.net.InetAddress;
import java.nio.channels.Selector;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

import jdk.crac.Core;
import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;
import jdk.test.lib.crac.Namespaces;

public class ClockJumpTest {
    static final long WAIT_MILLIS = 6000;

    // A wait that began again at the restore would be later than this.
    static final long SLACK_MILLIS = WAIT_MILLIS - 1000;

    // A wait that is late by a jump outlasts the test's patience.
    static final int JUMP_SECONDS = 1_000_000;

    public static void main(String[] args) throws Exception {
        jump(0, JUMP_SECONDS);
        jump(JUMP_SECONDS, 0);
    }

    static String[] clockAhead(int seconds) throws Exception {
        return Namespaces.unshare("--time", "--fork", "--kill-child", "--monotonic=" + seconds);
    }

    static void jump(int before, int after) throws Exception {
        Launch.checkpointTo("image").under(clockAhead(before)).main(App.class).run(Jvm.CHECKPOINTED);
        // The second copy starts after the deadlines.
        for (int copy = 0; copy < 2; copy++) {
            Check.contains(Launch.restoreFrom("image").under(clockAhead(after)).run(0), "8 waits ended on time");
        }
    }

    interface Wait {
        void run() throws Exception;
    }

    static class App {
        static final Map<String, Long> waited = new ConcurrentHashMap<>();

        static Thread start(Thread.Builder builder, String name, Wait wait) {
            return builder.name(name).start(() -> {
                long start = System.currentTimeMillis();
                try {
                    wait.run();
                } catch (Exception e) {
                    throw new AssertionError(e);
                }
                waited.put(name, System.currentTimeMillis() - start);
            });
        }

        static void waitOnMonitor() throws InterruptedException {
            Object monitor = new Object();
            synchronized (monitor) {
                monitor.wait(WAIT_MILLIS);
            }
        }

        static void select() throws Exception {
            try (Selector selector = Selector.open()) {
                selector.select(WAIT_MILLIS);
            }
        }

        static void schedule() throws Exception {
            try (ScheduledExecutorService executor = Executors.newScheduledThreadPool(1)) {
                executor.schedule(InetAddress::getLoopbackAddress, WAIT_MILLIS, TimeUnit.MILLISECONDS).get();
            }
        }

        public static void main(String[] args) throws Exception {
            Wait park = () -> LockSupport.parkNanos(WAIT_MILLIS * 1_000_000);
            Thread[] threads = {
                start(Thread.ofPlatform(), "sleep", () -> Thread.sleep(WAIT_MILLIS)),
                start(Thread.ofPlatform(), "park", park),
                start(Thread.ofPlatform(), "wait", App::waitOnMonitor),
                start(Thread.ofPlatform(), "select", App::select),
                start(Thread.ofPlatform(), "schedule", App::schedule),
                start(Thread.ofVirtual(), "virtual sleep", () -> Thread.sleep(WAIT_MILLIS)),
                start(Thread.ofVirtual(), "virtual park", park),
                start(Thread.ofVirtual(), "virtual wait", App::waitOnMonitor),
            };
            long nanos = System.nanoTime();
            long millis = System.currentTimeMillis();
            Core.checkpointRestore();
            long due = Math.max(WAIT_MILLIS, System.currentTimeMillis() - millis);
            long drift = (System.nanoTime() - nanos) / 1_000_000 - (System.currentTimeMillis() - millis);
            Check.that(Math.abs(drift) < 1000, "nanoTime to count the pause, but it is off by " + drift + " ms");

            for (Thread thread : threads) {
                thread.join();
                // The two clocks tick, and are read, at different moments.
                Check.that(waited.get(thread.getName()) >= WAIT_MILLIS - 50, "no early end in " + waited);
                Check.that(waited.get(thread.getName()) <= due + SLACK_MILLIS, "an end near " + due + " ms in " + waited);
            }
            System.out.println(waited.size() + " waits ended on time");
        }
    }
}
