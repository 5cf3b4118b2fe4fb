// SPDX-License-Identifier: GPL-2.0-only

package jdk.test.lib.crac;

import java.util.Objects;

/** The assertions of the checkpoint tests. */
public final class Check {
    private Check() { }

    public static void that(boolean condition, String expectation) {
        if (!condition) {
            throw new AssertionError("Expected: " + expectation);
        }
    }

    public static void equal(Object expected, Object actual) {
        that(Objects.equals(expected, actual), "<" + expected + "> but got <" + actual + ">");
    }

    public static void contains(String text, String... parts) {
        for (String part : parts) {
            that(text.contains(part), "<" + part + "> in:\n" + text);
        }
    }

    public static void lacks(String text, String... parts) {
        for (String part : parts) {
            that(!text.contains(part), "no <" + part + "> in:\n" + text);
        }
    }
}
