// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.internal.jcrac;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import jdk.internal.crac.Protocol;

/** Beside a sealed image, only code is copied unasked. */
final class Withholding {
    private static final List<String> CODE_SUFFIXES = List.of(".jar", ".war", ".ear", ".class", ".jsa", ".aot");
    private static final byte[] ELF_MAGIC = { 0x7F, 'E', 'L', 'F' };

    private final RootTree tree;
    private final ImageContents image;
    private final List<Path> included = new ArrayList<>();
    private final Set<Path> visited = new HashSet<>();

    Withholding(RootTree tree, ImageContents image, List<Path> includes) {
        this.tree = tree;
        this.image = image;
        includes.forEach(path -> included.add(realPath(path)));
    }

    /** Leaves the application's data out of the tree, and says so. */
    void apply() {
        image.classPath.forEach(this::withholdBelow);
        image.needed.forEach(this::withhold);
        image.data.forEach(this::withhold);
    }

    private static Path realPath(Path path) {
        try {
            return path.toRealPath();
        } catch (IOException e) {
            return path;
        }
    }

    private boolean isOfTheImage(Path path) {
        return path.startsWith(image.generation) || path.equals(image.directory.resolve(Protocol.MANIFEST_NAME))
            || path.equals(image.directory.resolve(Protocol.SIGNPOST_NAME));
    }

    private void withholdBelow(Path path) {
        Path real = realPath(path);
        if (isOfTheImage(real) || !visited.add(real)) {
            return;
        }
        if (!Files.isDirectory(real)) {
            withhold(real);
            return;
        }
        try {
            RootTree.list(real).forEach(this::withholdBelow);
        } catch (IOException e) {
            // Then it cannot be copied either, and that says why.
        }
    }

    private void withhold(Path named) {
        Path path = realPath(named);
        if (!Files.isRegularFile(path) || path.startsWith("/proc") || isCode(path, image.jdk) || included.stream().anyMatch(path::startsWith)) {
            return;
        }
        if (tree.leaveOut(path)) {
            Bytes.OUT.println(Bytes.of(path) + " is left out, since it would not be encrypted. Mount it there, or give it with --include.");
        }
    }

    static boolean isCode(Path path, Path jdk) {
        String name = Bytes.of(path);
        if (path.startsWith(jdk) || name.startsWith("/usr/lib") || CODE_SUFFIXES.stream().anyMatch(name::endsWith)) {
            return true;
        }
        try (InputStream in = Files.newInputStream(path)) {
            return Arrays.equals(in.readNBytes(ELF_MAGIC.length), ELF_MAGIC);
        } catch (IOException e) {
            return false;
        }
    }
}
