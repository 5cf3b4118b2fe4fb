// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;

/**
 * The command that waits to hear how a checkpoint went: the jcmd that asked for
 * it or, once a held JVM resumes, the command that resumed it.
 */
final class Client {
    static final int NONE = -1;

    private int connection;

    Client(int connection) {
        this.connection = connection;
    }

    int connection() {
        return connection;
    }

    void replace(int connection) {
        this.connection = connection;
    }

    void answer(Attempt attempt) {
        if (connection != NONE) {
            CracVM.reply(connection, succeeded(attempt), report(attempt).getBytes(StandardCharsets.UTF_8));
            connection = NONE;
        }
    }

    static boolean succeeded(Attempt attempt) {
        return attempt.obstacles().isEmpty() && attempt.restoreFailures().isEmpty();
    }

    static String report(Attempt attempt) {
        if (succeeded(attempt)) {
            return attempt.summary().concat("\n");
        }
        StringWriter text = new StringWriter();
        PrintWriter out = new PrintWriter(text);
        if (!attempt.summary().isEmpty()) {
            out.println(attempt.summary());
        }
        list(out, "jdk.crac.CheckpointException: no checkpoint was taken", attempt.obstacles());
        list(out, "jdk.crac.RestoreException: the JVM goes on after these failures", attempt.restoreFailures());
        return text.toString();
    }

    private static void list(PrintWriter out, String heading, List<Throwable> problems) {
        if (!problems.isEmpty()) {
            out.println(heading);
            for (Throwable problem : problems) {
                problem.printStackTrace(out);
            }
        }
    }
}
