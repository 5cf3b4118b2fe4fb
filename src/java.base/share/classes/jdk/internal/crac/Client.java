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

    private static final String RESTORE_HEADING = "jdk.crac.RestoreException: the JVM goes on after these failures";

    private final boolean isCommand;
    private int connection;
    private int printedFailures;

    Client(int connection) {
        this(connection, connection != NONE);
    }

    /** @param isCommand whether the request comes from outside the application */
    Client(int connection, boolean isCommand) {
        this.isCommand = isCommand;
        this.connection = connection;
    }

    boolean isCommand() {
        return isCommand;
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

    /** In a copy the jcmd that asked is gone, and no caller gets an exception. */
    void printFailures(Attempt attempt) {
        if (isCommand) {
            printFailures(attempt, RESTORE_HEADING);
        }
    }

    void printLastFailures(Attempt attempt) {
        printFailures(attempt, "jdk.crac.RestoreException: the JVM exits after these failures");
    }

    private void printFailures(Attempt attempt, String heading) {
        List<Throwable> failures = attempt.restoreFailures();
        if (attempt.isRestored() && printedFailures < failures.size()) {
            list(new PrintWriter(System.err, true), heading, failures.subList(printedFailures, failures.size()));
            printedFailures = failures.size();
        }
    }

    private static boolean succeeded(Attempt attempt) {
        return attempt.obstacles().isEmpty() && attempt.restoreFailures().isEmpty();
    }

    static String report(Attempt attempt) {
        if (succeeded(attempt)) {
            return attempt.notes().concat(attempt.summary()).concat("\n");
        }
        StringWriter text = new StringWriter();
        PrintWriter out = new PrintWriter(text);
        if (!attempt.summary().isEmpty()) {
            out.println(attempt.summary());
        }
        list(out, "jdk.crac.CheckpointException: no checkpoint was taken", attempt.obstacles());
        list(out, RESTORE_HEADING, attempt.restoreFailures());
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
