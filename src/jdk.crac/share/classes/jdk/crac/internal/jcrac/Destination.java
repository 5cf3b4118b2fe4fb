// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.internal.jcrac;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;

/** Where an export goes, in one of its formats. */
interface Destination {
    /** Returns an empty directory for the layers. */
    Path begin() throws Failure;

    void finish(RootTree tree, Settings settings) throws Failure;

    /** Runs in any case. */
    default void cleanUp() { }

    static void removeTree(Path path) throws IOException {
        if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
            for (Path entry : RootTree.list(path)) {
                removeTree(entry);
            }
        }
        Files.deleteIfExists(path);
    }
}
