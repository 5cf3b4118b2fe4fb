// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.internal.jcrac;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** Uses the application as its clients will: with the URLs, the file of requests and the command of {@code --warm}. */
final class Client {
    static final Duration REPORT_INTERVAL = Duration.ofSeconds(5);
    private static final Duration LEAST_PATIENCE = Duration.ofSeconds(1);
    /** How often a client that keeps its connection asks on it. */
    private static final int VISITS = 3;

    /** What becomes of an answer. */
    interface Judge {
        void take(Request request, int status) throws Failure;
    }

    private final List<Request> requests = new ArrayList<>();
    private final boolean hasWarmCommand;
    private final Duration timeout;

    /** The file may be null. */
    Client(String[] urls, String file, boolean hasWarmCommand, Duration timeout) throws Failure {
        for (String url : urls) {
            requests.add(new Request(url));
        }
        if (file != null) {
            requests.addAll(RequestFile.read(file, requests.isEmpty() ? null : firstOrigin()));
        }
        this.hasWarmCommand = hasWarmCommand;
        this.timeout = timeout;
    }

    Origin firstOrigin() {
        return requests.getFirst().origin();
    }

    List<Origin> origins() {
        return requests.stream().map(Request::origin).distinct().toList();
    }

    boolean hasWarmCommand() {
        return hasWarmCommand;
    }

    void checkPortsAreFree() throws Failure {
        for (Origin origin : origins()) {
            try {
                origin.connect(origin.port(), LEAST_PATIENCE).close();
            } catch (IOException free) {
                continue;
            }
            throw new Failure("something listens at " + origin + " already; end it first");
        }
    }

    /** Returns when the original has answered each request. */
    void awaitAnswers() throws Failure {
        Stopwatch all = new Stopwatch();
        for (Request request : requests) {
            awaitAnswer(request, all);
        }
    }

    private void awaitAnswer(Request request, Stopwatch all) throws Failure {
        Stopwatch sinceReport = new Stopwatch();
        while (true) {
            Failure last;
            try (Visitor visitor = new Visitor(0, Map.of())) {
                long millis = Math.max(timeout.minus(all.elapsed()).toMillis(), LEAST_PATIENCE.toMillis());
                request.record(visitor.ask(request, Duration.ofMillis(millis)));
                return;
            } catch (Failure e) {
                last = e;
            }
            if (!Application.runs()) {
                throw new Failure.Crash("the application ended with status " + Application.status() + " before " + request + " answered");
            }
            if (all.hasPassed(timeout)) {
                throw new Failure("after " + timeout.toSeconds() + " seconds, " + last + Application.describePorts()
                                  + "; --timeout gives more time");
            }
            if (sinceReport.hasPassed(REPORT_INTERVAL)) {
                sinceReport.reset();
                Bytes.OUT.println("  waiting: " + last + Application.describePorts());
            }
            pauseWhileStarting(all);
        }
    }

    /** Often enough to time a restore, and rarely enough to leave a cold start alone. */
    private static void pauseWhileStarting(Stopwatch all) {
        Stopwatch.pause(Duration.ofMillis(Math.min(1 + all.elapsed().toMillis() / 100, 20)));
    }

    /** Sends each request once to a copy. It waits for a port to accept, but not for a better answer. */
    void askCopy(Map<Integer, Integer> movedPorts, BooleanSupplier isAlive) throws Failure {
        Stopwatch all = new Stopwatch();
        for (int next = 0; next < requests.size(); ) {
            try (Visitor visitor = new Visitor(0, movedPorts)) {
                requests.get(next).check(visitor.ask(requests.get(next), timeout));
                next++;
            } catch (Visitor.NotAccepted e) {
                if (!isAlive.getAsBoolean() || all.hasPassed(timeout)) {
                    throw e;
                }
                pauseWhileStarting(all);
            }
        }
    }

    /**
     * Sends all requests in their order, as one kind of client, since one may depend on another. Then all kinds
     * send those at once that cannot. Returns how many were sent.
     */
    int runRound(int round, Map<Integer, Integer> movedPorts, Judge judge) throws Failure {
        // Two copies may share a database, in which the original never met another sequence.
        synchronized (this) {
            visit(round % Visitor.KINDS, movedPorts, requests, 1, judge);
        }
        boolean fileOnlyReads = requests.stream().filter(Request::isFromFile).allMatch(Request::onlyReads);
        List<Request> independent = requests.stream().filter(each -> each.onlyReads() && (fileOnlyReads || !each.isFromFile())).toList();
        List<Parallel.Task> visits = new ArrayList<>();
        for (int i = 0; i < Visitor.KINDS && !independent.isEmpty(); i++) {
            int kind = i;
            visits.add(() -> visit(kind, movedPorts, independent, kind == 0 ? 1 : VISITS, judge));
        }
        Parallel.run(visits);
        return requests.size() + independent.size() * (1 + (Visitor.KINDS - 1) * VISITS);
    }

    /** A server with one thread serves no other client until this one has closed its connection. */
    private void visit(int kind, Map<Integer, Integer> movedPorts, List<Request> some, int times, Judge judge) throws Failure {
        try (Visitor visitor = new Visitor(kind, movedPorts)) {
            for (int i = 0; i < times; i++) {
                for (Request request : some) {
                    judge.take(request, visitor.ask(request, timeout));
                }
            }
        }
    }

    /** A mistake in a file's URL would otherwise go unnoticed. */
    void reportTurnedDown() {
        for (Request request : requests) {
            if (request.isFromFile() && request.wasTurnedDown()) {
                Bytes.OUT.println("  " + request + " always answers with status " + request.describeStatuses());
            }
        }
    }

    /** If it takes too long, it is ended with all else that the build has started. */
    void runWarmCommand() throws Failure {
        if (!hasWarmCommand) {
            return;
        }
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
