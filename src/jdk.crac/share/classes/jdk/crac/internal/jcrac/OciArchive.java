// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.internal.jcrac;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;

/** An export as a tar file of the OCI image layout. It also has the list that Docker's own format has. */
final class OciArchive implements Destination {
    private static final String MEDIA_TYPE = "application/vnd.oci.image.";
    private static final int BUFFER_BYTES = 1 << 16;

    private record Blob(String type, String digest, long size) {
        String path() {
            return "blobs/sha256/" + digest;
        }

        /** The members of its descriptor. */
        String members() {
            return "\"mediaType\": \"" + MEDIA_TYPE + type + "\", \"digest\": \"sha256:" + digest + "\", \"size\": " + size;
        }
    }

    private final Path file;
    private final String name;
    private final String tag;
    private Path work;
    private Path layout;

    /** The name is the user's for the file. */
    OciArchive(Path file, String name, String tag) throws Failure {
        this.file = file;
        this.name = name;
        this.tag = tag.lastIndexOf(':') > tag.lastIndexOf('/') ? tag : tag + ":latest";
        if (!this.tag.matches("([\\w.-]+(:\\d+)?/)?[a-z0-9]+([._/-]+[a-z0-9]+)*:\\w[\\w.-]{0,127}")) {
            throw new Failure.Usage("'" + tag + "' is no name of a container image; give one such as --tag app:1");
        }
    }

    @Override
    public Path begin() throws Failure {
        if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
            throw new Failure(name + " exists");
        }
        try {
            work = Files.createTempDirectory(file.getParent(), ".jcrac-export-");
            layout = work.resolve("layout");
            Files.createDirectories(layout.resolve("blobs/sha256"));
            return Files.createDirectory(work.resolve("layers"));
        } catch (IOException e) {
            throw new Failure("cannot write " + name, e);
        }
    }

    @Override
    public void finish(RootTree tree, Settings settings) throws Failure {
        try {
            List<Blob> layers = new ArrayList<>();
            List<String> contents = new ArrayList<>();
            for (Layer layer : tree.layers()) {
                MessageDigest content = sha256();
                layers.add(addLayer(tree.directoryOf(layer), layer.isTheUsers() ? Integer.toUnsignedLong(settings.uid()) : 0, content));
                contents.add("sha256:" + HexFormat.of().formatHex(content.digest()));
            }
            describe(addText("config.v1+json", configuration(settings, contents)), layers);
            Path archive = Files.createFile(work.resolve("archive"), PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
            try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(archive), BUFFER_BYTES)) {
                TarWriter.write(layout, 0, out);
            }
            Files.move(archive, file);
        } catch (IOException e) {
            throw new Failure("cannot write " + name, e);
        }
    }

    @Override
    public void cleanUp() {
        try {
            if (work != null) {
                Destination.removeTree(work);
            }
        } catch (IOException e) {
            Bytes.ERR.println("Warning: cannot remove " + Bytes.of(work));
        }
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new InternalError(e);
        }
    }

    private Blob addLayer(Path directory, long uid, MessageDigest content) throws IOException {
        MessageDigest stored = sha256();
        Path packed = work.resolve("blob");
        try (OutputStream toFile = new DigestOutputStream(Files.newOutputStream(packed), stored);
             OutputStream gzip = new GZIPOutputStream(toFile, BUFFER_BYTES) { { def.setLevel(Deflater.BEST_SPEED); } };
             OutputStream out = new BufferedOutputStream(new DigestOutputStream(gzip, content), BUFFER_BYTES)) {
            TarWriter.write(directory, uid, out);
        }
        Blob blob = new Blob("layer.v1.tar+gzip", HexFormat.of().formatHex(stored.digest()), Files.size(packed));
        Files.move(packed, layout.resolve(blob.path()));
        return blob;
    }

    private Blob addText(String type, String text) throws IOException {
        byte[] bytes = text.getBytes(StandardCharsets.ISO_8859_1);
        Blob blob = new Blob(type, HexFormat.of().formatHex(sha256().digest(bytes)), bytes.length);
        Files.write(layout.resolve(blob.path()), bytes);
        return blob;
    }

    private static String asSet(List<String> keys) {
        return keys.stream().map(key -> Settings.quoted(key) + ": {}").collect(Collectors.joining(", ", "{", "}"));
    }

    private static String configuration(Settings settings, List<String> contents) {
        return """
            {"architecture": "%s", "os": "linux",
             "config": {"User": "%s", "Entrypoint": %s, "ExposedPorts": %s, "Volumes": %s},
             "rootfs": {"type": "layers", "diff_ids": %s}}
            """.formatted(System.getProperty("os.arch").replace("aarch64", "arm64"), settings.user(), Settings.array(settings.entryPoint()),
                          asSet(settings.ports()), asSet(settings.volumes()), Settings.array(contents));
    }

    private void describe(Blob configuration, List<Blob> layers) throws IOException {
        Blob manifest = addText("manifest.v1+json", """
            {"schemaVersion": 2, "mediaType": "%smanifest.v1+json", "config": {%s},
             "layers": [{%s}]}
            """.formatted(MEDIA_TYPE, configuration.members(), layers.stream().map(Blob::members).collect(Collectors.joining("}, {"))));
        Files.writeString(layout.resolve("index.json"), """
            {"schemaVersion": 2, "mediaType": "%sindex.v1+json",
             "manifests": [{%s, "annotations": {"org.opencontainers.image.ref.name": "%s"}}]}
            """.formatted(MEDIA_TYPE, manifest.members(), tag));
        Files.writeString(layout.resolve("manifest.json"), """
            [{"Config": "%s", "RepoTags": ["%s"], "Layers": %s}]
            """.formatted(configuration.path(), tag, Settings.array(layers.stream().map(Blob::path).toList())));
        Files.writeString(layout.resolve("oci-layout"), "{\"imageLayoutVersion\": \"1.0.0\"}\n");
    }
}
