// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary A debugger attaches to a copy, whether or not one was attached at the checkpoint
 * @modules jdk.jdwp.agent
 * @library /test/lib
 * @run driver DebuggerTest
 */

import java.io.IOException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class DebuggerTest {
    static final String LISTENING = "Listening for transport dt_socket at address:";

    public static void main(String[] args) throws Exception {
        int port;
        try (Jvm app = Launch.checkpointTo("listening")
                             .options("-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0")
                             .main(App.class).start()) {
            port = Integer.parseInt(app.await(LISTENING));
            app.await(Console.READY);
            app.checkpoint();
        }
        try (Jvm copy = Launch.restoreFrom("listening").options("-XX:CRaCCheckpointTo=attached").start()) {
            Check.equal("alive", copy.ask("ping"));
            try (Socket _ = attach(port)) {
                copy.checkpoint();
            }
        }
        try (Jvm copy = Launch.restoreFrom("attached").start();
             Socket _ = attach(Integer.parseInt(copy.await(LISTENING)))) {
            Check.equal("alive", copy.ask("ping"));
        }
    }

    static Socket attach(int port) throws IOException {
        byte[] handshake = "JDWP-Handshake".getBytes(StandardCharsets.US_ASCII);
        Socket debugger = new Socket(Fixtures.LOOPBACK, port);
        debugger.getOutputStream().write(handshake);
        Check.that(Arrays.equals(handshake, debugger.getInputStream().readNBytes(handshake.length)), "a handshake");
        return debugger;
    }

    public static class App {
        public static void main(String[] args) throws Exception {
            Console.serve(_ -> "alive");
        }
    }
}
