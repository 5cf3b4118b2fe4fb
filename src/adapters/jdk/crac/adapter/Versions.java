// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.adapter;

import java.security.CodeSource;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The versions of a library that an adapter fits. They are compared with the name of the jar that its classes came
 * from. A library that is merged into another jar has no such name, and is recognised by its fields alone.
 *
 * @param artifact a regular expression for the jar's name before its version
 * @param oldest   the first version, as numbers with dots between them
 * @param newest   how the last ones start: {@code 4} stands for any 4.x
 */
public record Versions(String artifact, String oldest, String newest) {
    /** The version of the jar that has a class, or null. */
    String of(Class<?> type) {
        CodeSource source = type.getProtectionDomain().getCodeSource();
        Pattern name = Pattern.compile("[/.](?:" + artifact + ")-(\\d{1,9}(?:\\.\\d{1,9})*)[^/!]*\\.jar!?/?$");
        Matcher found = name.matcher(source == null ? "" : String.valueOf(source.getLocation()));
        return found.find() ? found.group(1) : null;
    }

    boolean has(String version) {
        return compare(version, oldest) >= 0 && compare(version, newest) <= 0;
    }

    private static int compare(String version, String limit) {
        int[] numbers = numbers(limit);
        return Arrays.compare(Arrays.copyOf(numbers(version), numbers.length), numbers);
    }

    private static int[] numbers(String version) {
        return Arrays.stream(version.split("\\.")).mapToInt(Integer::parseInt).toArray();
    }

    @Override
    public String toString() {
        return oldest + " to " + newest + ".x";
    }
}
