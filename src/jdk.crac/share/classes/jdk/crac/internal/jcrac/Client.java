// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.internal.jcrac;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Uses the application as its clients will: with the URLs and the command of {@code --warm}. */
final class Client {
    static final Duration REPORT_INTERVAL = Duration.ofSeconds(5);
    private static final Duration LEAST_PATIENCE = Duration.ofSeconds(1);

    private final List<Probe> probes = new ArrayList<>();
    private final boolean hasWarmCommand;
    private final Duration timeout;

    Client(String[] urls, boolean hasWarmCommand, Duration timeout) throws Failure {
        for (String url : urls) {
            probes.add(new Probe(url));
        }
        this.hasWarmCommand = hasWarmCommand;
        this.timeout = timeout;
    }

    Probe firstProbe() {
        return probes.getFirst();
    }

    void checkPortsAreFree() throws Failure {
        for (Probe probe : probes) {
            try {
                probe.connect(LEAST_PATIENCE);
            } catch (Failure free) {
                continue;
            }
            throw new Failure("something listens at " + probe + " already; end it first");
        }
    }

    /** Returns when each URL has answered. */
    void awaitAnswers() throws Failure {
        Stopwatch all = new Stopwatch();
        for (Probe probe : probes) {
            awaitAnswer(probe, all);
        }
    }

    private void awaitAnswer(Probe probe, Stopwatch all) throws Failure {
        Stopwatch sinceReport = new Stopwatch();
        while (true) {
            Failure last;
            try {
                probe.ask(Duration.ofMillis(Math.max(timeout.minus(all.elapsed()).toMillis(), LEAST_PATIENCE.toMillis())));
                return;
            } catch (Failure e) {
                last = e;
            }
            if (!Application.runs()) {
                throw new Failure("the application ended with status " + Application.status() + " before " + probe + " answered");
            }
            if (all.hasPassed(timeout)) {
                throw new Failure("after " + timeout.toSeconds() + " seconds, " + last + Application.describePorts()
                                  + "; --timeout gives more time");
            }
            if (sinceReport.hasPassed(REPORT_INTERVAL)) {
                sinceReport.reset();
                Bytes.OUT.println("  waiting: " + last + Application.describePorts());
            }
            // Often enough to time a restore, and rarely enough to leave a cold start alone.
            Stopwatch.pause(Duration.ofMillis(Math.min(1 + all.elapsed().toMillis() / 100, 20)));
        }
    }

    /** Asks each URL once, and runs the command. */
    void exercise() throws Failure {
        for (Probe probe : probes) {
            probe.ask(timeout);
        }
        if (hasWarmCommand) {
            runWarmCommand();
        }
    }

    /** If it takes too long, it is ended with all else that the build has started. */
    private void runWarmCommand() throws Failure {
        int pid = Application.startWarmCommand();
        Stopwatch running = new Stopwatch();
        int status;
        while ((status = Application.statusOf(pid)) < 0) {
            if (running.hasPassed(timeout)) {
                throw new Failure("the --warm command has not ended after " + timeout.toSeconds()
                                  + " seconds; --timeout gives more time");
            }
            Stopwatch.pause(Duration.ofMillis(1));
        }
        if (status != 0) {
            throw new Failure("the --warm command ended with status " + status);
        }
    }
}
