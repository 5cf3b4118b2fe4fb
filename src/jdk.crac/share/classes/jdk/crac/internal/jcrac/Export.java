// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.internal.jcrac;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import jdk.internal.crac.Protocol;

/** {@code jcrac export}: the layers of a container, with an image and all that it needs. */
final class Export {
    private final ImageContents image;
    private final Path place;
    /** The file of the secret key, or null if the image is not sealed. */
    private final String key;
    private final List<Path> includes;
    private final int uid;
    private final int gid;
    private RootTree tree;

    Export(ImageContents image, String place, String key, String[] includes, int uid, int gid) {
        this.image = image;
        this.place = Bytes.toPath(place);
        this.key = key;
        this.includes = Arrays.stream(includes).map(Bytes::toPath).toList();
        this.uid = uid;
        this.gid = gid;
    }

    /** Takes the user's names for the image and the destination. With a tag, that is an OCI archive. */
    void run(String imageName, String destinationName, String tag) throws Failure {
        List<Path> volumes = new Volumes(image, includes).find();
        Destination destination = tag == null ? new BuildContext(place, destinationName) : new OciArchive(place, destinationName, tag);
        try {
            Path layers = destination.begin();
            tree = new RootTree(layers);
            tree.leaveOut(layers.getParent());
            fill(volumes);
            destination.finish(tree, new Settings(uid, gid, entryPoint(), image.ports.stream().map(port -> port.number() + "/" + port.protocol()).distinct().toList(),
                                                  volumes.stream().map(Bytes::of).toList()));
        } finally {
            destination.cleanUp();
        }
        report(imageName, destinationName, volumes);
    }

    private void fill(List<Path> volumes) throws Failure {
        image.carried.forEach(tree::leaveOut);
        if (key != null) {
            // A directory that is copied whole may hold it.
            tree.leaveOut(Bytes.toPath(key));
            Bytes.OUT.println("The key is left out. Mount it at " + key + ".");
            new Withholding(tree, image, includes).apply();
        }
        tree.turnTo(Layer.IMAGE);
        addImage();
        tree.turnTo(Layer.RUNTIME);
        RuntimeFiles.addTo(tree, image.jdk, image.needed);
        tree.add(Path.of("/tmp"));
        addCode();
        tree.turnTo(Layer.APPLICATION);
        addApplication();
        tree.leaveOut(image.directory);
        for (Path path : includes) {
            tree.addWithContent(path);
        }
        addUnread();
        tree.grant(image.workingDirectory, 0020);
        image.logs.forEach(log -> tree.grant(log.getParent(), 0020));
        volumes.forEach(volume -> tree.grant(volume, 0777));
        image.written.forEach(file -> tree.grant(file, Files.isDirectory(file) ? 0777 : 0666));
        tree.finish();
    }

    /** Only the generation that is open: a checkpoint may publish another meanwhile. */
    private void addImage() throws Failure {
        tree.addWithContent(image.generation);
        tree.add(image.directory.resolve(Protocol.SIGNPOST_NAME));
        tree.addText(image.directory.resolve(Protocol.MANIFEST_NAME), image.manifest);
    }

    /** A class loader may open a jar only when it first needs it, and those lie with the others. */
    private void addCode() throws Failure {
        Set<Path> files = new LinkedHashSet<>(image.needed);
        files.addAll(image.code);
        for (Path directory : files.stream().filter(Export::isJar).map(Path::getParent).distinct().toList()) {
            try {
                RootTree.list(directory).stream().filter(Export::isJar).forEach(files::add);
            } catch (IOException e) {
                // No class loader finds them either.
            }
        }
        for (Path file : files) {
            tree.turnTo(isReleased(file) ? Layer.DEPENDENCIES : Layer.APPLICATION);
            tree.add(file);
        }
    }

    /** The application's own jar comes first on the class path, or is not released. */
    private boolean isReleased(Path file) {
        String name = file.getFileName().toString();
        boolean isMain = !image.classPath.isEmpty() && image.classPath.getFirst().equals(file);
        return isJar(file) ? !isMain && !name.contains("SNAPSHOT") : name.contains(".so");
    }

    private void addApplication() throws Failure {
        tree.add(image.workingDirectory);
        for (Path entry : image.classPath) {
            tree.addWithContent(entry);
        }
        for (Path link : image.links) {
            tree.add(link);
        }
        for (Path file : image.data) {
            tree.add(file);
        }
        for (Path log : image.logs) {
            tree.add(log.getParent());
        }
    }

    /** Such a file may hold a secret that the image does not. */
    private void addUnread() throws Failure {
        for (Path path : image.unread.stream().distinct().toList()) {
            if (!Files.isRegularFile(path) || Withholding.isCode(path, image.jdk)) {
                tree.add(path);
            } else if (!image.data.contains(path) && !tree.has(path)) {
                Bytes.OUT.println(Bytes.of(path) + " is left out, since the start only saw that it exists. "
                                  + "Mount it there, or give it with --include.");
            }
        }
    }

    private static boolean isJar(Path path) {
        return path.toString().endsWith(".jar");
    }

    private List<String> entryPoint() {
        List<String> words = new ArrayList<>();
        if (image.canBeRun) {
            words.addAll(List.of(Bytes.of(image.jdk) + "/bin/jcrac", "run"));
            if (key != null) {
                words.addAll(List.of("--key", key));
            }
            words.add(Bytes.of(image.directory));
        } else {
            words.add(Bytes.of(image.jdk) + "/bin/java");
            if (key != null) {
                words.add("-XX:CRaCEngineOptions=key_file=" + key);
            }
            words.add("-XX:CRaCRestoreFrom=" + Bytes.of(image.directory));
        }
        return words;
    }

    private void report(String imageName, String destinationName, List<Path> volumes) {
        volumes.forEach(volume -> Bytes.OUT.println(Bytes.of(volume) + " is a volume, since the application writes there."));
        for (ImageContents.Port port : image.ports) {
            if (port.isOnLoopback()) {
                Bytes.OUT.println("Port " + port.number() + " is on loopback. To reach it from outside, give the container "
                                  + "-XX:CRaCListen=" + port.asked() + "=0.0.0.0");
            }
        }
        if (!image.variables.isEmpty()) {
            Bytes.OUT.println("Give the container these variables, as the start had them: " + String.join(", ", image.variables));
        }
        Bytes.OUT.printf(Locale.ROOT, "Exported %s to %s: %.1f MiB. Files that it opens later need --include.%n",
                         imageName, destinationName, tree.bytes() / (double) (1 << 20));
    }
}
