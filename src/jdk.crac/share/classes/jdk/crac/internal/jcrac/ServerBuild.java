// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.internal.jcrac;

import java.time.Duration;

/** The steps of {@code jcrac build} that talk to a server. */
final class ServerBuild {
    /** A framework may go on starting after its callback has returned. */
    private static final Duration TRAINING_PATIENCE = Duration.ofSeconds(10);
    private static final Duration TRAINING_PAUSE = Duration.ofMillis(10);

    private final Client client;
    private volatile int exerciseStatus = -1;

    ServerBuild(String[] urls, boolean hasWarmCommand, int timeoutSeconds) throws Failure {
        client = new Client(urls, hasWarmCommand, Duration.ofSeconds(timeoutSeconds));
    }

    void checkPortsAreFree() throws Failure {
        client.checkPortsAreFree();
    }

    void awaitAnswers() throws Failure {
        client.awaitAnswers();
    }

    void warmUp(int seconds) throws Failure {
        new WarmUp(client).run(Duration.ofSeconds(seconds));
    }

    /** For a copy in training. The caller watches its pages meanwhile. */
    void startExercise() {
        Thread.ofPlatform().daemon().start(() -> {
            int status = 1;
            try {
                exerciseWhenReady();
                status = 0;
            } catch (Failure e) {
                Bytes.ERR.println("jcrac: " + e);
            } finally {
                exerciseStatus = status;
            }
        });
    }

    /** As that of a command, or -1 while it runs. */
    int exerciseStatus() {
        return exerciseStatus;
    }

    private void exerciseWhenReady() throws Failure {
        Stopwatch trying = new Stopwatch();
        while (true) {
            try {
                client.exercise();
                return;
            } catch (Failure e) {
                if (trying.hasPassed(TRAINING_PATIENCE)) {
                    throw e;
                }
            }
            Stopwatch.pause(TRAINING_PAUSE);
        }
    }

    /** Returns when a copy has answered as the original did. */
    void prove() throws Failure {
        try {
            Application.startCopy();
            client.awaitAnswers();
        } catch (Failure e) {
            throw new Failure("in a copy, " + e);
        }
    }
}
