// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary A fixed-rate task does not make up for the runs that it missed in the image
 * @library /test/lib
 * @run driver FixedRateTest
 */

import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;

import jdk.crac.management.CRaCMXBean;
import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class FixedRateTest {
    static final long PERIOD_MILLIS = 100;
    static final int MISSED_RUNS = 30;
    static final int COUNTED_RUNS = 20;

    public static void main(String[] args) throws Exception {
        try (Jvm jvm = Launch.checkpointTo("image").main(App.class).start()) {
            jvm.await(Console.READY);
            jvm.checkpoint();
        }
        // The time in the image is the input of this test.
        Thread.sleep(MISSED_RUNS * PERIOD_MILLIS);

        try (Jvm copy = Launch.restoreFrom("image").start()) {
            for (String scheduler : List.of("executor", "pool", "timer")) {
                long millis = Long.parseLong(copy.ask(scheduler));
                // Three runs may come at once: one in flight, one overdue, and the next in the schedule.
                // A slow restore only makes the time longer.
                Check.that(millis >= (COUNTED_RUNS - 3) * PERIOD_MILLIS,
                           "no burst, but the " + scheduler + " ran " + COUNTED_RUNS + " times in " + millis + " ms");
            }
            Check.equal("caught up", copy.ask("start in the past"));
        }
    }

    static class Task extends TimerTask {
        private final List<Long> runs = new ArrayList<>();

        @Override
        public synchronized void run() {
            runs.add(System.currentTimeMillis());
            notifyAll();
        }

        /** The time from the given one until the counted runs have happened. */
        synchronized long spanSince(long start) throws InterruptedException {
            while (true) {
                List<Long> since = runs.stream().filter(time -> time >= start).toList();
                if (since.size() >= COUNTED_RUNS) {
                    return since.get(COUNTED_RUNS - 1) - start;
                }
                wait();
            }
        }
    }

    public static class App {
        public static void main(String[] args) throws Exception {
            Task executor = new Task();
            Task pool = new Task();
            Task timer = new Task();
            Executors.newSingleThreadScheduledExecutor(Thread.ofPlatform().daemon().factory())
                .scheduleAtFixedRate(executor, 0, PERIOD_MILLIS, TimeUnit.MILLISECONDS);
            ForkJoinPool.commonPool().scheduleAtFixedRate(pool, 0, PERIOD_MILLIS, TimeUnit.MILLISECONDS);
            new Timer(true).scheduleAtFixedRate(timer, 0, PERIOD_MILLIS);
            Console.serve(command -> switch (command) {
                case "executor" -> executor.spanSince(restoreTime());
                case "pool" -> pool.spanSince(restoreTime());
                case "timer" -> timer.spanSince(restoreTime());
                default -> startInThePast();
            });
        }

        private static long restoreTime() {
            return CRaCMXBean.getCRaCMXBean().getRestoreTime();
        }

        // Timer's specification promises these runs, and no restore came between.
        private static String startInThePast() throws InterruptedException {
            long day = TimeUnit.DAYS.toMillis(1);
            Task task = new Task();
            new Timer(true).scheduleAtFixedRate(task, new Date(System.currentTimeMillis() - COUNTED_RUNS * day), day);
            task.spanSince(0);
            return "caught up";
        }
    }
}
