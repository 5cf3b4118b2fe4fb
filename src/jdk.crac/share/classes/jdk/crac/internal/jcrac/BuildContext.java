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

/** An export as a directory from which a builder makes a container image. */
final class BuildContext implements Destination {
    private static final String LAYERS_NAME = "layers";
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

    /** The directory may hold what an export that was interrupted has left. */
    @Override
    public Path begin() throws Failure {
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
            Destination.removeTree(directory.resolve(LAYERS_NAME));
            requireEntries(1);
            return Files.createDirectory(directory.resolve(LAYERS_NAME));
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

    private static String recipe(RootTree tree, Settings settings) {
        StringBuilder text = new StringBuilder("FROM scratch\n");
        for (Layer layer : tree.layers()) {
            String owner = layer.isTheUsers() ? "--chown=" + Integer.toUnsignedString(settings.uid()) + ":" + Settings.SHARED_GROUP + " " : "";
            text.append("COPY " + owner + LAYERS_NAME + "/" + layer.directoryName() + "/ /\n");
        }
        text.append("USER " + settings.user() + "\n");
        settings.ports().forEach(port -> text.append("EXPOSE " + port + "\n"));
        if (!settings.volumes().isEmpty()) {
            text.append("VOLUME " + Settings.array(settings.volumes()) + "\n");
        }
        return text.append("ENTRYPOINT " + Settings.array(settings.entryPoint()) + "\n").toString();
    }

    /** The recipe comes last, so that no tool builds a context that is incomplete. */
    @Override
    public void finish(RootTree tree, Settings settings) throws Failure {
        String recipe = recipe(tree, settings);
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
