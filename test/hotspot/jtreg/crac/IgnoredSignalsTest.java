// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary A copy ignores the signals that its restore command ignores, and not those of its image
 * @library /test/lib
 * @run driver IgnoredSignalsTest
 */

import java.util.Map;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class IgnoredSignalsTest {
    static final Map<String, Integer> SIGNALS = Map.of("HUP", 1, "INT", 2, "USR1", 10);

    public static void main(String[] args) throws Exception {
        try (Jvm jvm = Images.ready(ignoring(Launch.checkpointTo("deaf")), Probe.class)) {
            jvm.checkpoint();
        }
        assertHears("deaf");

        try (Jvm jvm = Images.ready(hearing(Launch.checkpointTo("image")), Probe.class)) {
            jvm.checkpoint();
        }
        try (Jvm copy = ignoring(Launch.replacing("image")).start()) {
            copy.awaitRestore();
            for (String signal : SIGNALS.keySet()) {
                send(signal, copy);
            }
            Check.equal("1", copy.ask("count"));
            copy.checkpoint();
        }
        assertHears("image");
    }

    static Launch ignoring(Launch launch) {
        return launch.under("env", "--ignore-signal=" + String.join(",", SIGNALS.keySet()));
    }

    static Launch hearing(Launch launch) {
        return launch.under("env", "--default-signal");
    }

    static void send(String signal, Jvm jvm) throws Exception {
        Check.equal(0, new ProcessBuilder("sh", "-c", "kill -" + signal + " " + jvm.pid()).start().waitFor());
    }

    static void assertHears(String image) throws Exception {
        for (Map.Entry<String, Integer> signal : SIGNALS.entrySet()) {
            try (Jvm copy = hearing(Launch.restoreFrom(image)).start()) {
                copy.awaitRestore();
                send(signal.getKey(), copy);
                copy.awaitExit(128 + signal.getValue());
            }
        }
    }
}
