// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

/** Runs when the launcher has found the main class, and before that is initialized. */
public final class Launch {
    private Launch() { }

    /** The text is the class, module or jar, as the command names it. */
    public static void begin(Class<?> mainClass, String what) {
        if (CracVM.hasCache()) {
            StartCache.begin();
        } else if (CracVM.toolRuns() > 0) {
            Tool.begin(mainClass, what);
        }
    }
}
