// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.internal.jcrac;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** The steps of {@code jcrac build} that talk to a server. */
final class ServerBuild {
    /** A framework may open its port some time after its callback has returned. */
    private static final Duration TRAINING_PATIENCE = Duration.ofSeconds(10);

    private final Client client;
    private volatile int exerciseStatus = -1;
    private int restoreMillis;

    ServerBuild(String[] urls, String requestFile, boolean hasWarmCommand, int timeoutSeconds) throws Failure {
        client = new Client(urls, requestFile, hasWarmCommand, Duration.ofSeconds(timeoutSeconds));
    }

    void checkPortsAreFree() throws Failure {
        client.checkPortsAreFree();
    }

    void awaitAnswers() throws Failure {
        client.awaitAnswers();
    }

    void warmUp(int seconds) throws Failure {
        Application.findJvm(client.firstOrigin().port());
        new WarmUp(client, Request::record, "the warm-up").run(Duration.ofSeconds(seconds));
        client.reportTurnedDown();
    }

    /** Warms a copy up, which has to answer as the original did. */
    void rehearse(int seconds) throws Failure {
        try {
            client.askCopy(Map.of(), Application::runs);
        } catch (Failure e) {
            throw new Failure("in the copy for the rehearsal, " + e);
        }
        new WarmUp(client, Request::check, "the rehearsal").run(Duration.ofSeconds(seconds));
    }

    /** For a copy in training. The caller watches its pages meanwhile. */
    void startExercise() {
        Thread.ofPlatform().daemon().start(() -> {
            int status = 1;
            try {
                Stopwatch trying = new Stopwatch();
                client.askCopy(Map.of(), () -> !trying.hasPassed(TRAINING_PATIENCE));
                client.runWarmCommand();
                status = 0;
            } catch (Failure e) {
                Bytes.ERR.println("jcrac: in the copy for the training, " + e);
            } finally {
                exerciseStatus = status;
            }
        });
    }

    /** As that of a command, or -1 while it runs. */
    int exerciseStatus() {
        return exerciseStatus;
    }

    void prove() throws Failure {
        Map<Integer, Integer> askedPorts = new HashMap<>();
        int[] ports = Application.ports();
        for (int i = 0; i < ports.length; i += 2) {
            askedPorts.put(ports[i], ports[i + 1]);
        }
        restoreMillis = (int) new Proof(client, askedPorts).run(Application.hadBuildsInput());
    }

    /** Until the first copy of the proof had answered. */
    int restoreMillis() {
        return restoreMillis;
    }
}
