// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.internal.jcrac;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import jdk.internal.crac.Protocol;

/** {@code jcrac export}: a container build context with an image and all that it needs. */
final class Export {
    private final ImageContents image;
    private final Path directory;
    /** The file of the secret key, or null if the image is not sealed. */
    private final String key;
    private final List<Path> includes;
    private final String owner;
    private final Set<Path> searchedForJars = new HashSet<>();
    private RootTree tree;

    Export(ImageContents image, String directory, String key, String[] includes, int uid, int gid) {
        this.image = image;
        this.directory = Bytes.toPath(directory);
        this.key = key;
        this.includes = Arrays.stream(includes).map(Bytes::toPath).toList();
        owner = Integer.toUnsignedString(uid) + ":" + Integer.toUnsignedString(gid);
    }

    /** Takes the user's names for the image and the context. */
    void run(String imageName, String contextName) throws Failure {
        BuildContext context = new BuildContext(directory, contextName);
        tree = new RootTree(context.begin());
        tree.leaveOut(directory);
        image.carried.forEach(tree::leaveOut);
        if (key != null) {
            // A directory that is copied whole may hold it.
            tree.leaveOut(Bytes.toPath(key));
            Bytes.OUT.println("The key is left out. Mount it at " + key + ".");
            new Withholding(tree, image, includes).apply();
        }
        addImage();
        RuntimeFiles.addTo(tree, image.jdk);
        addApplication();
        tree.leaveOut(image.directory);
        for (Path path : includes) {
            tree.addWithContent(path);
        }
        addUnread();
        context.finish(recipe());
        report(imageName, contextName);
    }

    /** Only the generation that is open: a checkpoint may publish another meanwhile. */
    private void addImage() throws Failure {
        tree.addWithContent(image.generation);
        tree.add(image.directory.resolve(Protocol.SIGNPOST_NAME));
        Path manifest = tree.placeOf(image.directory.resolve(Protocol.MANIFEST_NAME));
        try {
            Files.writeString(manifest, image.manifest, StandardCharsets.ISO_8859_1);
        } catch (IOException e) {
            throw new Failure("cannot write " + Bytes.of(manifest), e);
        }
    }

    private void addApplication() throws Failure {
        tree.add(Path.of("/tmp"));
        tree.add(image.workingDirectory);
        for (Path file : image.needed) {
            addCode(file);
        }
        for (Path file : image.code) {
            addCode(file);
        }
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
            } else if (!image.data.contains(path) && !Files.exists(tree.placeOf(path), LinkOption.NOFOLLOW_LINKS)) {
                Bytes.OUT.println(Bytes.of(path) + " is left out, since the start only saw that it exists. "
                                  + "Mount it there, or give it with --include.");
            }
        }
    }

    private static boolean isJar(Path path) {
        return path.toString().endsWith(".jar");
    }

    /** A class loader may open a jar only when it first needs it, and those lie with the others. */
    private void addCode(Path file) throws Failure {
        tree.add(file);
        if (!isJar(file) || !searchedForJars.add(file.getParent())) {
            return;
        }
        try {
            for (Path neighbour : RootTree.list(file.getParent())) {
                if (isJar(neighbour)) {
                    tree.add(neighbour);
                }
            }
        } catch (IOException e) {
            // No class loader finds them either.
        }
    }

    private List<String> entryPoint() {
        List<String> words = new ArrayList<>();
        if (image.isTool) {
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

    private static String quoted(String text) {
        StringBuilder json = new StringBuilder("\"");
        for (char c : text.toCharArray()) {
            json.append(c < ' ' || c == '"' || c == '\\' ? String.format("\\u%04x", (int) c) : String.valueOf(c));
        }
        return json.append('"').toString();
    }

    private String recipe() {
        StringBuilder text = new StringBuilder("FROM scratch\n");
        text.append("COPY --chown=" + owner + " " + BuildContext.ROOT_NAME + "/ /\n");
        text.append("USER " + owner + "\n");
        for (ImageContents.Port port : image.ports) {
            text.append("EXPOSE " + port.number() + "/" + port.protocol() + "\n");
        }
        text.append(entryPoint().stream().map(Export::quoted).collect(Collectors.joining(", ", "ENTRYPOINT [", "]\n")));
        return text.toString();
    }

    private void report(String imageName, String contextName) {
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
                         imageName, contextName, tree.bytes() / (double) (1 << 20));
    }
}
