// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.internal.jcrac;

import java.io.IOException;
import java.net.Proxy;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Runs two copies at once and then a later one, and fails unless each answers as the original did. */
final class Proof {
    /** A copy that ends by itself usually does so at once, but after it has answered a request or two. */
    private static final Duration LINGERING = Duration.ofMillis(300);
    private static final Duration ENDING_PATIENCE = Duration.ofSeconds(10);

    private final Client client;
    /** The fixed ports that the original listened on, and those that it had asked for. */
    private final Map<Integer, Integer> askedPorts;
    private final List<Copy> running = new ArrayList<>();
    private long restoreMillis;

    private final class Copy {
        private final String name;
        private final Map<Integer, Integer> movedPorts;
        private final int pid;
        private int status = -1;

        Copy(String name, Map<Integer, Integer> movedPorts) throws Failure {
            this.name = name;
            this.movedPorts = movedPorts;
            pid = Application.startCopy(listenOption(movedPorts), true);
            running.add(this);
        }

        synchronized boolean isAlive() {
            if (status < 0) {
                status = Application.statusOf(pid);
            }
            return status < 0;
        }

        void askOnce() throws Failure {
            blame(() -> client.askCopy(movedPorts, this::isAlive));
        }

        void exercise() throws Failure {
            for (int i = 0; i < Visitor.KINDS; i++) {
                int round = i;
                blame(() -> client.runRound(round, movedPorts, Request::check));
            }
        }

        void blame(Parallel.Task step) throws Failure {
            try {
                step.run();
            } catch (Failure e) {
                Stopwatch.pause(LINGERING);
                throw isAlive() ? new Failure("in " + name + ", " + e)
                                : new Failure.Crash("in " + name + ", which ended with status " + status + ", " + e);
            }
        }
    }

    Proof(Client client, Map<Integer, Integer> askedPorts) {
        this.client = client;
        this.askedPorts = askedPorts;
    }

    /**
     * Returns the milliseconds until the first copy had answered. Services get no input, so neither do the copies.
     *
     * @param hadBuildsInput whether the original's stdin was the build's, and not from a process of its command
     */
    long run(boolean hadBuildsInput) throws Failure {
        Application.giveInput(false);
        try {
            runCopies();
        } catch (Failure failure) {
            if (running.stream().allMatch(Copy::isAlive) || !passesWithInput() || !endsWithoutInput()) {
                throw failure;
            }
            if (!hadBuildsInput) {
                throw new Failure("a copy ends at the end of its stdin. The JVM that serves was started by another process, "
                                  + "which kept that open and is not in the image; run the server without such a watchdog");
            }
            Bytes.OUT.println("  It ends at the end of its stdin, as a normal start does. Keep that open for each copy.");
        }
        return restoreMillis;
    }

    private boolean passesWithInput() throws Failure {
        endCopies();
        Application.giveInput(true);
        try {
            runCopies();
            return true;
        } catch (Failure e) {
            return false;
        }
    }

    /** Otherwise the first failure had another cause, which has passed. */
    private boolean endsWithoutInput() throws Failure {
        Application.giveInput(false);
        Copy copy = new Copy("a copy", Map.of());
        Stopwatch waiting = new Stopwatch();
        while (copy.isAlive() && !waiting.hasPassed(ENDING_PATIENCE)) {
            Stopwatch.pause(Duration.ofMillis(1));
        }
        boolean hasEnded = !copy.isAlive();
        endCopies();
        return hasEnded;
    }

    private void runCopies() throws Failure {
        Stopwatch restoring = new Stopwatch();
        Copy first = new Copy("the first copy", Map.of());
        first.askOnce();
        restoreMillis = restoring.elapsed().toMillis();

        Map<Integer, Integer> otherPorts = choosePorts();
        if (admitsSecondCopy(otherPorts)) {
            new Copy("a second copy beside the first", otherPorts).askOnce();
        } else {
            Bytes.OUT.println("  A second copy is refused while one runs on the same host; --verbose shows why.");
        }
        Parallel.run(running.stream().<Parallel.Task>map(copy -> copy::exercise).toList());
        first.blame(client::runWarmCommand);
        Stopwatch.pause(LINGERING.minus(restoring.elapsed()));
        for (Copy copy : running) {
            copy.askOnce();
        }
        endCopies();

        Copy later = new Copy("a later copy", Map.of());
        later.askOnce();
        later.exercise();
        endCopies();
    }

    /** It may need a lock or a file that the first one has. */
    private boolean admitsSecondCopy(Map<Integer, Integer> movedPorts) throws Failure {
        int pid = Application.startCopy(listenOption(movedPorts), false);
        int status;
        while ((status = Application.statusOf(pid)) < 0) {
            Stopwatch.pause(Duration.ofMillis(1));
        }
        return status == 0;
    }

    private Map<Integer, Integer> choosePorts() throws Failure {
        Map<Integer, Integer> moved = new TreeMap<>();
        for (int port : askedPorts.keySet()) {
            do {
                moved.put(port, freePort());
            } while (moved.values().stream().distinct().count() < moved.size());
        }
        return moved;
    }

    /** It only binds, so nothing can connect. */
    private static int freePort() throws Failure {
        try (Socket socket = new Socket(Proxy.NO_PROXY)) {
            socket.bind(null);
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new Failure("cannot find a free port", e);
        }
    }

    private String listenOption(Map<Integer, Integer> movedPorts) {
        return String.join(",", movedPorts.entrySet().stream().map(move -> askedPorts.get(move.getKey()) + "=" + move.getValue()).toList());
    }

    private void endCopies() throws Failure {
        running.clear();
        Application.endCopies();
    }
}
