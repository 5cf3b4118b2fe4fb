// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.adapter;

/** Names of classes that fit under any package, as those of a library that has been relocated. */
final class Names {
    private Names() { }

    static boolean isClass(String className, String ending) {
        return className.equals(ending) || className.endsWith("." + ending);
    }

    /** Whether a class is that one or nested in it, or is in that package if the name ends with a dot. */
    static boolean isWithin(String className, String part) {
        if (part.endsWith(".")) {
            return ("." + className).contains("." + part);
        }
        return isClass(className, part) || ("." + className).contains("." + part + "$");
    }
}
