// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.internal.jcrac;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The directories with an application's data. What a container writes to a layer vanishes with it. */
final class Volumes {
    private final ImageContents image;
    private final List<Path> includes;
    /** A volume would hide the next release's. */
    private final List<Path> code = new ArrayList<>();

    Volumes(ImageContents image, List<Path> includes) {
        this.image = image;
        this.includes = includes;
        code.addAll(List.of(image.jdk, image.directory));
        code.addAll(image.code);
        code.addAll(image.classPath);
    }

    List<Path> find() throws Failure {
        List<Path> volumes = new ArrayList<>();
        for (Path file : image.written.stream().filter(Files::isRegularFile).sorted().toList()) {
            Path directory = file.getParent();
            if (code.stream().noneMatch(path -> path.startsWith(directory))) {
                volumes.add(directory);
            } else if (includes.stream().noneMatch(path -> file.startsWith(path.normalize()))) {
                throw new Failure("the application writes to " + Bytes.of(file) + ", whose directory cannot be a volume, since it has code or the image; "
                                  + "keep data in a directory of its own, or give the file with --include if its changes may vanish");
            }
        }
        return volumes.stream().distinct().filter(volume -> volumes.stream().noneMatch(other -> !other.equals(volume) && volume.startsWith(other))).toList();
    }
}
