// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.internal.jcrac;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;

/** The directory that an export fills. */
final class BuildContext {
    static final String ROOT_NAME = "root";
    /** Docker knows only the second name. */
    private static final List<String> RECIPE_NAMES = List.of("Containerfile", "Dockerfile");

    private final Path directory;
    private final String name;
    /** It is there, and locked, until the context is complete. */
    private final Path mark;
    private FileChannel lock;

    /** The name is the user's. */
    BuildContext(Path directory, String name) {
        this.directory = directory;
        this.name = name;
        mark = directory.resolve(".jcrac-export");
    }

    /** Returns the empty root. The directory may hold what an export that was interrupted has left. */
    Path begin() throws Failure {
        try {
            if (!Files.exists(mark)) {
                requireEntries(0);
            }
            lock = FileChannel.open(mark, StandardOpenOption.WRITE, StandardOpenOption.CREATE, LinkOption.NOFOLLOW_LINKS);
            if (!tryLock()) {
                throw new Failure("another export is writing to " + name);
            }
            for (String recipe : RECIPE_NAMES) {
                Files.deleteIfExists(directory.resolve(recipe));
            }
            removeTree(directory.resolve(ROOT_NAME));
            requireEntries(1);
            return Files.createDirectory(directory.resolve(ROOT_NAME));
        } catch (IOException e) {
            throw new Failure("cannot write to " + name, e);
        }
    }

    private boolean tryLock() {
        try {
            return lock.tryLock() != null;
        } catch (IOException e) {
            // This file system has no locks.
            return true;
        }
    }

    private void requireEntries(int most) throws IOException, Failure {
        if (RootTree.list(directory).size() > most) {
            throw new Failure(name + " is not empty");
        }
    }

    private static void removeTree(Path path) throws IOException {
        if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
            for (Path entry : RootTree.list(path)) {
                removeTree(entry);
            }
        }
        Files.deleteIfExists(path);
    }

    /** The recipe comes last, so that no tool builds a context that is incomplete. */
    void finish(String recipe) throws Failure {
        try {
            for (String each : RECIPE_NAMES) {
                Files.writeString(directory.resolve(each), recipe, StandardCharsets.ISO_8859_1, StandardOpenOption.CREATE_NEW);
            }
            Files.delete(mark);
            lock.close();
        } catch (IOException e) {
            throw new Failure("cannot write to " + name, e);
        }
    }
}
