// SPDX-License-Identifier: GPL-2.0-only

package jdk.test.lib.crac;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

import jtreg.SkippedException;

/** Lets an ordinary user stand in for a container or another host. */
public final class Namespaces {
    private Namespaces() { }

    /**
     * The command that runs another in new namespaces, as the same user and
     * without capabilities. Skips the test where that is not allowed.
     */
    public static String[] unshare(String... options) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of("unshare", "--map-current-user"));
        command.addAll(List.of(options));
        List<String> trial = new ArrayList<>(command);
        trial.add("true");
        if (new ProcessBuilder(trial).start().waitFor() != 0) {
            throw new SkippedException("this user may not run " + String.join(" ", command));
        }
        return command.toArray(String[]::new);
    }
}
