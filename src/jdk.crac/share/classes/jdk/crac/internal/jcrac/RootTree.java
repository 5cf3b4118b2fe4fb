// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.internal.jcrac;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A directory that is filled with files of this host, at their paths. */
final class RootTree {
    private static final Path ROOT = Path.of("/");
    private static final int MAX_LINKS = 20;
    private static final int PAGE = 4096;
    private static final byte[] ZEROS = new byte[PAGE];

    private final Path top;
    /** Real paths. The kernel makes the first three up. */
    private final Set<Path> leftOut = new HashSet<>(List.of(Path.of("/proc"), Path.of("/sys"), Path.of("/dev")));
    private final Set<Path> filled = new HashSet<>();
    private final ByteBuffer buffer = ByteBuffer.allocate(1 << 20);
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

    Path placeOf(Path path) {
        return path.getNameCount() == 0 ? top : top.resolve(path.subpath(0, path.getNameCount()));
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
            Files.setAttribute(copy, "unix:mode", modeOf(directory) & 01777 | 0700);
        }
    }

    private Path copyLink(Path link) throws IOException {
        Path target = Files.readSymbolicLink(link);
        if (!Files.isSymbolicLink(placeOf(link))) {
            Files.createSymbolicLink(placeOf(link), target);
        }
        return target;
    }

    private void copyFile(Path file, BasicFileAttributes kind) throws IOException {
        Path copy = placeOf(file);
        if (!kind.isRegularFile() || Files.exists(copy, LinkOption.NOFOLLOW_LINKS)) {
            return;
        }
        Files.createFile(copy, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        try (FileChannel from = FileChannel.open(file); FileChannel to = FileChannel.open(copy, StandardOpenOption.WRITE)) {
            bytes += copyWithHoles(from, to);
        }
        // Servers deploy a file again when its time has changed.
        Files.getFileAttributeView(copy, BasicFileAttributeView.class).setTimes(kind.lastModifiedTime(), kind.lastAccessTime(), null);
        Files.setAttribute(copy, "unix:mode", modeOf(file) & 0777);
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
