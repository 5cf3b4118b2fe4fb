// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.internal.jcrac;

import java.time.Duration;
import java.util.Locale;
import java.util.Map;

/** Exercises a server until its compilers have settled. */
final class WarmUp {
    /** That is when they have taken less than this share of a processor, in so many intervals in a row. */
    private static final int SETTLED_PERCENT = 5;
    private static final int SETTLED_INTERVALS = 2;
    /** The compilers also rest when too little is asked for any method to become hot. */
    private static final int LEAST_REQUESTS = 500;
    private static final Duration INTERVAL = Duration.ofSeconds(1);
    /** Bare connections warm little, and would use up the ports. */
    private static final Duration CONNECTION_PAUSE = Duration.ofMillis(10);

    private final Client client;
    private final Client.Judge judge;
    private final String name;
    private final Stopwatch interval = new Stopwatch();
    private final Stopwatch sinceReport = new Stopwatch();
    private long compilerMillis;
    private int rounds;
    private long requests;
    private int calmIntervals;

    WarmUp(Client client, Client.Judge judge, String name) {
        this.client = client;
        this.judge = judge;
        this.name = name;
    }

    void run(Duration limit) throws Failure {
        compilerMillis = Application.compilerMillis();
        interval.reset();
        Stopwatch all = new Stopwatch();
        while (!hasSettled() && !all.hasPassed(limit)) {
            runRound();
            if (interval.hasPassed(INTERVAL)) {
                endInterval();
            }
        }
        String reason = hasSettled() ? "compilation has settled" : "that is all that --warm-seconds allows";
        Bytes.OUT.printf(Locale.ROOT, "  %d requests in %d rounds and %.1f s; %s%n", requests, rounds, all.elapsed().toMillis() / 1000.0, reason);
    }

    /** Nobody knows how much a command asks, and a server that only accepts is asked nothing. */
    private boolean hasSettled() {
        boolean hasAskedEnough = requests >= LEAST_REQUESTS || client.hasWarmCommand() || !client.firstOrigin().isHttp();
        return hasAskedEnough && calmIntervals >= SETTLED_INTERVALS;
    }

    private void runRound() throws Failure {
        rounds++;
        try {
            requests += client.runRound(rounds, Map.of(), judge);
            client.runWarmCommand();
        } catch (Failure e) {
            throw new Failure("in round " + rounds + " of " + name + ", " + e);
        }
        if (!client.firstOrigin().isHttp()) {
            Stopwatch.pause(CONNECTION_PAUSE);
        }
    }

    private void endInterval() throws Failure {
        long now = Application.compilerMillis();
        long percent = 100 * (now - compilerMillis) / interval.elapsed().toMillis();
        // The sum falls when an idle compiler thread ends, and then says nothing about the others.
        calmIntervals = now >= compilerMillis && percent < SETTLED_PERCENT ? calmIntervals + 1 : 0;
        compilerMillis = now;
        interval.reset();
        Application.runs();
        if (sinceReport.hasPassed(Client.REPORT_INTERVAL)) {
            sinceReport.reset();
            Bytes.OUT.println("  " + requests + " requests; the compilers take " + Math.max(percent, 0) + "% of a processor");
        }
    }
}
