// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

import jdk.internal.crac.fd.Owners;
import jdk.internal.crac.inputs.Rereads;

/** The directory that a restore has changed to. The file systems ask for it before anything else is set up. */
public final class WorkingDirectory {
    private static volatile String moved;

    private WorkingDirectory() { }

    /** Null unless a restore has taken the directory of its command. */
    public static String moved() {
        if (Owners.ENABLED) {
            Rereads.resolving();
        }
        return moved;
    }

    /** That directory, or else the one of the JVM's start. */
    public static String orElse(String first) {
        String directory = moved();
        return directory == null ? first : directory;
    }

    static void move(String directory) {
        moved = directory;
        System.setProperty("user.dir", directory);
    }
}
