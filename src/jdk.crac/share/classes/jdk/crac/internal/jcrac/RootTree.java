// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.internal.jcrac;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The layers of a container, as directories that are filled with files of this host. Any user can read those. */
final class RootTree {
    private static final Path ROOT = Path.of("/");
    private static final int MAX_LINKS = 20;
    private static final int STICKY = 01000;
    /** It lets equal files give equal layers. Some tools take 0 for no time. */
    private static final FileTime FIXED_TIME = FileTime.fromMillis(1000);
    private static final int PAGE = 4096;
    private static final byte[] ZEROS = new byte[PAGE];

    private final Path top;
    /** Real paths. The kernel makes the first three up. */
    private final Set<Path> leftOut = new HashSet<>(List.of(Path.of("/proc"), Path.of("/sys"), Path.of("/dev")));
    private final Set<Path> filled = new HashSet<>();
    private final ByteBuffer buffer = ByteBuffer.allocate(1 << 20);
    /** Real paths of all but directories, which each layer has for itself. */
    private final Set<Path> added = new HashSet<>();
    /** Further bits for the modes of some paths. */
    private final Map<Path, Integer> granted = new HashMap<>();
    private Layer layer;
    private long bytes;

    RootTree(Path top) {
        this.top = top;
    }

    /** The entries of a directory, by name. */
    static List<Path> list(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.sorted().toList();
        }
    }

    /** Returns false if it was left out already. */
    boolean leaveOut(Path real) {
        return leftOut.add(real);
    }

    /** What is added from now on goes to that layer, unless it is in another. */
    void turnTo(Layer next) throws Failure {
        layer = next;
        try {
            Files.createDirectories(directoryOf(layer));
        } catch (IOException e) {
            throw new Failure("cannot create " + Bytes.of(directoryOf(layer)), e);
        }
    }

    Path directoryOf(Layer each) {
        return top.resolve(each.directoryName());
    }

    /** Those that are not empty. */
    List<Layer> layers() {
        return Stream.of(Layer.values()).filter(each -> Files.exists(directoryOf(each))).toList();
    }

    private Path placeOf(Path path) {
        return path.getNameCount() == 0 ? directoryOf(layer) : directoryOf(layer).resolve(path.subpath(0, path.getNameCount()));
    }

    boolean has(Path real) {
        return added.contains(real);
    }

    void grant(Path real, int bits) {
        granted.merge(real, bits, (first, second) -> first | second);
    }

    /** Adds a file that this host does not have in that form. */
    void addText(Path path, String text) throws Failure {
        follow(path.getParent());
        added.add(path);
        try {
            Files.createDirectories(placeOf(path).getParent());
            Files.writeString(placeOf(path), text, StandardCharsets.ISO_8859_1);
            Files.setAttribute(placeOf(path), "unix:mode", 0644);
            Files.setLastModifiedTime(placeOf(path), FIXED_TIME);
        } catch (IOException e) {
            throw new Failure("cannot write " + Bytes.of(placeOf(path)), e);
        }
    }

    /** Gives all entries their last modes and times. */
    void finish() throws Failure {
        for (Layer each : layers()) {
            layer = each;
            try {
                settle(ROOT);
                if (list(directoryOf(layer)).isEmpty()) {
                    Files.delete(directoryOf(layer));
                }
            } catch (IOException e) {
                throw new Failure("cannot finish " + Bytes.of(directoryOf(layer)), e);
            }
        }
    }

    private void settle(Path path) throws IOException {
        Path copy = placeOf(path);
        if (Files.isDirectory(copy, LinkOption.NOFOLLOW_LINKS)) {
            for (Path entry : list(copy)) {
                settle(path.resolve(entry.getFileName()));
            }
        }
        if (granted.containsKey(path) && layer.isTheUsers() && !Files.isSymbolicLink(copy)) {
            Files.setAttribute(copy, "unix:mode", modeOf(copy) & 01777 | granted.get(path));
        }
        if (!Files.isRegularFile(copy, LinkOption.NOFOLLOW_LINKS)) {
            Files.getFileAttributeView(copy, BasicFileAttributeView.class, LinkOption.NOFOLLOW_LINKS).setTimes(FIXED_TIME, FIXED_TIME, null);
        }
    }

    long bytes() {
        return bytes;
    }

    /** Adds a path, with the directories and links on the way to it. What does not exist is passed over. */
    void add(Path path) throws Failure {
        follow(path);
    }

    /** The same, and a directory gets its content. */
    void addWithContent(Path path) throws Failure {
        Path directory = follow(path);
        if (directory == null || !filled.add(directory)) {
            return;
        }
        try {
            for (Path entry : list(directory)) {
                addWithContent(entry);
            }
        } catch (IOException e) {
            throw new Failure("cannot list " + Bytes.of(directory), e);
        }
    }

    /** Returns the real path if it leads to a directory, or else null. */
    private Path follow(Path path) throws Failure {
        Deque<Path> names = new ArrayDeque<>();
        path.forEach(names::addLast);
        Path real = ROOT;
        for (int links = 0; !names.isEmpty(); ) {
            // A name from a link's target may end with a slash, which would make it another path.
            Path next = Bytes.toPath(Bytes.of(real.resolve(names.removeFirst()))).normalize();
            if (leftOut.contains(next) || links > MAX_LINKS) {
                return null;
            }
            try {
                BasicFileAttributes kind = Files.readAttributes(next, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
                if (kind.isDirectory()) {
                    copyDirectory(next);
                    real = next;
                } else if (kind.isSymbolicLink()) {
                    Path target = copyLink(next);
                    links++;
                    real = target.isAbsolute() ? ROOT : real;
                    for (int i = target.getNameCount() - 1; i >= 0; i--) {
                        names.addFirst(target.getName(i));
                    }
                } else {
                    copyFile(next, kind);
                    return null;
                }
            } catch (NoSuchFileException e) {
                return null;
            } catch (IOException e) {
                throw new Failure("cannot copy " + Bytes.of(next), e);
            }
        }
        return real;
    }

    private static int modeOf(Path path) throws IOException {
        return (Integer) Files.getAttribute(path, "unix:mode");
    }

    private void copyDirectory(Path directory) throws IOException {
        Path copy = placeOf(directory);
        if (!Files.isDirectory(copy, LinkOption.NOFOLLOW_LINKS)) {
            Files.createDirectory(copy);
            Files.setAttribute(copy, "unix:mode", (modeOf(directory) & STICKY) != 0 ? STICKY | 0777 : 0755);
        }
    }

    private Path copyLink(Path link) throws IOException {
        Path target = Files.readSymbolicLink(link);
        if (added.add(link)) {
            Files.createSymbolicLink(placeOf(link), target);
        }
        return target;
    }

    private void copyFile(Path file, BasicFileAttributes kind) throws IOException {
        Path copy = placeOf(file);
        if (!kind.isRegularFile() || !added.add(file)) {
            return;
        }
        Files.createFile(copy, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        try (FileChannel from = FileChannel.open(file); FileChannel to = FileChannel.open(copy, StandardOpenOption.WRITE)) {
            bytes += copyWithHoles(from, to);
        }
        // Servers deploy a file again when its time has changed.
        boolean keepsTime = layer == Layer.APPLICATION && !file.toString().endsWith(".jar") && !file.toString().endsWith(".class");
        Files.setLastModifiedTime(copy, keepsTime ? kind.lastModifiedTime() : FIXED_TIME);
        Files.setAttribute(copy, "unix:mode", (modeOf(file) & 0100) != 0 ? 0755 : 0644);
    }

    /** Pages of zeros take no space. Returns the length. */
    private long copyWithHoles(FileChannel from, FileChannel to) throws IOException {
        long offset = 0;
        for (int count; (count = from.read(buffer.clear())) > 0; offset += count) {
            for (int start = 0, end; start < count; start = end + PAGE) {
                end = start;
                while (end < count && !isZero(end, Math.min(end + PAGE, count))) {
                    end = Math.min(end + PAGE, count);
                }
                ByteBuffer run = buffer.slice(start, end - start);
                while (run.hasRemaining()) {
                    to.write(run, offset + start + run.position());
                }
            }
        }
        if (to.size() < offset) {
            to.write(ByteBuffer.allocate(1), offset - 1);
        }
        return offset;
    }

    private boolean isZero(int start, int end) {
        return Arrays.equals(buffer.array(), start, end, ZEROS, 0, end - start);
    }
}
