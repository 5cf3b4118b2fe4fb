// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.inputs;

import java.util.ArrayList;
import java.util.List;

import jdk.internal.crac.CracVM;
import jdk.internal.crac.Epoch;
import jdk.internal.crac.Key;
import jdk.internal.crac.Protocol;

/**
 * Variables that are new or gone in this copy, and are like no setting that its start looked for. Nearly all are
 * meant for other programs. But a framework that has copied the environment would take such a setting from its old
 * copy. It asks for the property of that name first, which ends this JVM.
 */
final class Unasked {
    // Of all the restores that led to this JVM. The lock of the class guards both.
    private static final List<String> VARIABLES = new ArrayList<>();
    private static int epoch;

    private Unasked() { }

    /** Learns those of the latest restore. */
    static synchronized void follow() {
        if (epoch != Epoch.current()) {
            epoch = Epoch.current();
            VARIABLES.addAll(CracVM.earlyFields().all(Key.UNASKED));
        }
    }

    /** Runs when a copy is asked for a property that nothing has asked for before. */
    static void check(String property, String reader) {
        String variable = Variables.hasCopy(reader) ? find(property) : null;
        if (variable != null) {
            System.err.println("Error: this copy ends, since " + reader + " asks for the setting " + property
                + ", and would take it from the environment of the start that it was made from. The variable " + variable
                + " is not as it was there. Take a new checkpoint, or give " + Protocol.MAY_CHANGE_OPTION + variable);
            Runtime.getRuntime().halt(1);
        }
    }

    private static synchronized String find(String property) {
        follow();
        for (String variable : VARIABLES) {
            if (lettersOf(variable).equalsIgnoreCase(lettersOf(property))) {
                return variable;
            }
        }
        return null;
    }

    private static String lettersOf(String name) {
        return name.replace("_", "").replace(".", "").replace("-", "");
    }
}
