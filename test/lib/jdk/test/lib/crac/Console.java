// SPDX-License-Identifier: GPL-2.0-only

package jdk.test.lib.crac;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;

/**
 * The main loop of an application under test: it answers the lines that
 * {@link Jvm#ask} sends. It waits for the next line across a checkpoint, so a
 * copy goes on with the restore command's stdin.
 */
public final class Console {
    public static final String READY = "READY";
    static final String ANSWER = "ANSWER:";
    static final String AWAIT_RESTORE = "await restore";

    /** What an application does on a command. */
    public interface Commands {
        Object answer(String command) throws Exception;
    }

    private Console() { }

    private static String awaitRestore() throws InterruptedException {
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            if (thread.getName().equals("CRaC Checkpoint")) {
                thread.join();
            }
        }
        return "restored";
    }

    /** Prints {@link #READY}, and answers commands until stdin ends or says "quit". */
    public static void serve(Commands commands) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        System.out.println(READY);
        for (String line; (line = in.readLine()) != null && !line.equals("quit"); ) {
            try {
                System.out.println(ANSWER + " " + (line.equals(AWAIT_RESTORE) ? awaitRestore() : commands.answer(line)));
            } catch (Exception e) {
                e.printStackTrace();
                System.out.println(ANSWER + " " + e);
            }
        }
    }
}
