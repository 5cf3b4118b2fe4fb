// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.fd;

import java.io.File;
import java.net.BindException;
import java.util.List;
import java.util.Map;

import jdk.internal.crac.Attempt;

/** Goes through a plan again in a restored copy, with the policy file as it is there. */
final class Review {
    private Review() { }

    static void afterRestore(List<Decision> decisions, Attempt attempt, Map<Integer, String> reopenFailures,
                             boolean managementMoves) {
        // An image is often deployed without the policy file, and then its decisions stand.
        boolean present = new File(System.getProperty(Policy.PROPERTY, "")).isFile();
        Policy policy = present ? Policy.load() : new Policy(List.of(), List.of());
        for (PolicyException mistake : policy.mistakes()) {
            attempt.fail(mistake);
        }
        for (Decision decision : decisions) {
            Descriptor d = decision.descriptor();
            Rule rule = decision.negotiable() ? policy.ruleFor(d) : null;
            String failure = reopenFailures.get(d.fd());
            if (rule != null && rule.action() == Rule.Action.CLOSE) {
                Closer.close(d, attempt);
                if (rule.warn()) {
                    Warnings.log(d + ": closed after the restore, by " + rule);
                }
            } else if (failure != null && decision.verdict() == Decision.Verdict.OPTIONAL) {
                if (!managementMoves) {
                    attempt.fail(new BindException(d + " could not be reopened: " + failure.replaceFirst(";.*", "")
                                                   + "; -Dcom.sun.management.jmxremote.port moves the JMX agent"));
                }
            } else if (failure != null) {
                attempt.fail(Obstacles.about(d, "could not be reopened: " + failure + (!decision.negotiable() ? ""
                    : ". Remove the cause, or restore with a policy file whose rule for it says close.")));
            }
        }
    }
}
