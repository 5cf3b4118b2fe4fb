// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.files;

/** Recognizes the names that no other start would choose: those with a random number, a precise time or the pid. */
final class UniqueNames {
    // A random long has fewer once in 2 billion times. A date with its hour has 10, and mostly stands for data.
    private static final int LEAST_DIGITS = 11;
    private static final int LEAST_HEX_DIGITS = 12;
    // Anything longer is a hash of content or of a path, which the next start computes too.
    private static final int MOST_HEX_DIGITS = 16;
    // A shorter pid, as in a container, may as well be an index.
    private static final long LEAST_TELLING_PID = 1000;
    // 4 is the version, and V one of the variant's digits.
    private static final String RANDOM_UUID = "xxxxxxxx-xxxx-4xxx-Vxxx-xxxxxxxxxxxx";
    private static final String PLAIN_UUID = RANDOM_UUID.replace("-", "");

    private UniqueNames() { }

    static boolean isUnique(String name, long pid) {
        for (int start = 0, end; start < name.length(); start = end + 1) {
            end = endOfRun(name, start, 16);
            String run = name.substring(start, end);
            if (fits(name, start, RANDOM_UUID) || run.length() == PLAIN_UUID.length() && fits(run, 0, PLAIN_UUID)
                    || isRandomHex(run) || run.length() < PLAIN_UUID.length() && hasLongNumber(run)
                    || pid >= LEAST_TELLING_PID && run.equals(Long.toString(pid))) {
                return true;
            }
        }
        return false;
    }

    private static int endOfRun(String text, int start, int radix) {
        int end = start;
        while (end < text.length() && Character.digit(text.charAt(end), radix) >= 0) {
            end++;
        }
        return end;
    }

    // Zeros in front are the mark of a series.
    private static boolean isRandomHex(String run) {
        return run.length() >= LEAST_HEX_DIGITS && run.length() <= MOST_HEX_DIGITS && !run.startsWith("000");
    }

    // A prefix may end with letters that are hexadecimal digits.
    private static boolean hasLongNumber(String run) {
        for (int start = 0, end; start < run.length(); start = end + 1) {
            end = endOfRun(run, start, 10);
            if (end - start >= LEAST_DIGITS && !run.startsWith("000", start)) {
                return true;
            }
        }
        return false;
    }

    private static boolean fits(String text, int start, String form) {
        for (int i = 0; i < form.length(); i++) {
            char c = start + i < text.length() ? text.charAt(start + i) : ' ';
            boolean fits = switch (form.charAt(i)) {
                case 'x' -> Character.digit(c, 16) >= 0;
                case 'V' -> Character.digit(c, 16) >> 2 == 2;
                default -> c == form.charAt(i);
            };
            if (!fits) {
                return false;
            }
        }
        return true;
    }
}
