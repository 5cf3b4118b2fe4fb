// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

import jdk.internal.misc.VM;

/** Lets {@code user.name} and {@code user.home} follow the user, unless somebody has chosen them. */
final class RestoredUser {
    private static final Property NAME = new Property("user.name");
    private static final Property HOME = new Property("user.home");
    private static long uid = VM.getuid();

    private RestoredUser() { }

    private static final class Property {
        private final String name;
        // What the JDK has made of it, or null if an option gave it.
        private String derived;

        Property(String name) {
            this.name = name;
            derived = VM.getSavedProperty(name);
            String[] options = VM.getRuntimeArguments();
            for (String option : options == null ? new String[0] : options) {
                derived = option.startsWith("-D" + name + "=") ? null : derived;
            }
        }

        void follow(String value) {
            if (derived != null && derived.equals(System.getProperty(name))) {
                System.setProperty(name, derived = value == null || value.isEmpty() ? "?" : value);
            }
        }
    }

    /** Chooses as a JVM that starts does. */
    static void follow() {
        if (uid != VM.getuid()) {
            uid = VM.getuid();
            String home = lookUp(true);
            NAME.follow(lookUp(false));
            HOME.follow(home == null || home.length() < 2 ? System.getenv("HOME") : home);
        }
    }

    /** The name or the home in the user's entry, or null if there is none. */
    private static native String lookUp(boolean home);
}
