// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.fd;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

import jdk.internal.crac.Attempt;

/** Logs what rules do, once in each attempt. The checkpoint's lock guards it. */
final class Warnings {
    private static final Set<String> LOGGED = new HashSet<>();
    private static Attempt current;
    // Until logging is set up, the JDK keeps each logger that it has handed out.
    private static System.Logger logger;

    private Warnings() { }

    /** Returns whether anything was logged. Logging may open files. */
    static boolean log(List<Decision> decisions, Attempt attempt) {
        if (attempt != current) {
            current = attempt;
            LOGGED.clear();
        }
        boolean logged = false;
        for (Decision decision : decisions) {
            if (decision.rule() != null && decision.rule().warn() && LOGGED.add(decision.toString())) {
                log(decision + (attempt.isDryRun() ? " (dry run)" : "") + ". Add 'warn: false' to silence this.");
                logged = true;
            }
        }
        return logged;
    }

    static void log(String message) {
        if (logger == null) {
            logger = System.getLogger("jdk.crac");
        }
        logger.log(System.Logger.Level.WARNING, message);
    }
}
