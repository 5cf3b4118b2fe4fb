// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.adapter.libraries;

import java.util.List;

import jdk.crac.adapter.Adapter;
import jdk.crac.adapter.Library;
import jdk.crac.adapter.Live;
import jdk.crac.adapter.Versions;

/**
 * Its timers, which are also those of Vert.x, would make up for all the time in the image. In a copy, a task with
 * a fixed rate runs once and then keeps its old schedule, and a wheel skips its whole turns.
 */
public final class Netty implements Adapter {
    private static final String TASK = "netty.util.concurrent.ScheduledFutureTask";
    private static final String WHEEL = "netty.util.HashedWheelTimer";

    @Override
    public String name() {
        return "netty";
    }

    @Override
    public Versions versions() {
        return new Versions("netty-common", "4.1", "4");
    }

    @Override
    public List<String> classes() {
        return List.of(TASK, WHEEL);
    }

    @Override
    public List<String> coveredDraws() {
        // Ids of channels and of DNS queries, masks of WebSockets, and the sampling of leaks.
        return List.of("netty.channel.", "netty.util.", "netty.buffer.", "netty.resolver.", "netty.handler.");
    }

    @Override
    public void plan(Library library) throws Exception {
        for (Live task : library.instances(TASK)) {
            if (task.get("periodNanos").asLong() > 0) {
                skipMissedRuns(library, task);
            }
        }
        for (Live timer : library.instances(WHEEL)) {
            skipTurns(library, timer);
        }
        library.notWhileWorking(WHEEL);
        library.notWhileIn(WHEEL, "expireTimeouts");
    }

    /** The task stays due if it was, so its place in its executor's queue remains good enough. */
    private static void skipMissedRuns(Library library, Live task) throws Exception {
        long period = task.get("periodNanos").asLong();
        long deadline = task.get("deadlineNanos").asLong();
        long dueAfter = task.call("delayNanos").asLong() + library.pauseNanos();
        task.renew("deadlineNanos", () -> deadline + Math.max(0, library.pauseNanos() - dueAfter) / period * period);
    }

    private static void skipTurns(Library library, Live timer) {
        List<Live> buckets = timer.get("wheel").elements();
        long turnNanos = timer.get("tickDuration").asLong() * buckets.size();
        long tick = timer.get("worker").get("tick").asLong();
        if (timer.get("startTime").asLong() == 0) {
            return;
        }
        long[] turns = new long[1];
        library.change(() -> turns[0] = library.pauseNanos() / turnNanos);
        timer.get("worker").renew("tick", () -> tick + turns[0] * buckets.size());
        for (Live bucket : buckets) {
            for (Live timeout = bucket.get("head"); !timeout.isNull(); timeout = timeout.get("next")) {
                long remaining = timeout.get("remainingRounds").asLong();
                timeout.renew("remainingRounds", () -> remaining - turns[0]);
            }
        }
    }
}
