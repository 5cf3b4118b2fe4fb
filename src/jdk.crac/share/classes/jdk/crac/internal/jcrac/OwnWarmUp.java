// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.internal.jcrac;

import java.net.InetAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** Sends the requests of {@code CRaCWarmUp} to the JVM that has started this process, past its waiting clients. */
final class OwnWarmUp {
    /** By then a request's methods have been compiled, and further ones only keep the clients waiting. */
    private static final int ENOUGH_REQUESTS = 5000;
    private static final Duration RETRY_PAUSE = Duration.ofMillis(20);

    private final Stopwatch all = new Stopwatch();
    private final Duration limit;
    private final Client client;
    private final Map<Integer, Integer> standIns = new HashMap<>();

    /** Each port is a text with the real one and that of its stand-in. */
    OwnWarmUp(String[] urls, String requestFile, String[] ports, int millis) throws Failure {
        limit = Duration.ofMillis(Math.max(millis, 1));
        client = new Client(urls, requestFile, false, limit);
        for (String pair : ports) {
            String[] both = pair.split(" ");
            standIns.put(Integer.valueOf(both[0]), Integer.valueOf(both[1]));
        }
        for (Origin origin : client.origins()) {
            if (!origin.addresses().contains(InetAddress.ofLiteral("127.0.0.1"))) {
                throw new Failure("its requests go to this JVM alone, so the host must be localhost, and not that of " + origin);
            }
            if (!standIns.containsKey(origin.port())) {
                throw new Failure("the application does not listen on the port of " + origin);
            }
        }
    }

    void run() throws Failure {
        awaitAnswers();
        int requests = 0;
        for (int round = 1; requests < ENOUGH_REQUESTS && client.firstOrigin().isHttp() && !all.hasPassed(limit); round++) {
            requests += client.runRound(round, standIns, Request::record);
        }
    }

    /** A server may accept before it is ready. */
    private void awaitAnswers() throws Failure {
        while (true) {
            try {
                client.runRound(0, standIns, Request::record);
                return;
            } catch (Failure e) {
                if (all.hasPassed(limit)) {
                    throw e;
                }
                Stopwatch.pause(RETRY_PAUSE);
            }
        }
    }
}
