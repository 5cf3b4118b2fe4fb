// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.files;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashSet;
import java.util.Set;

import jdk.internal.crac.Epoch;
import jdk.internal.crac.Protocol;
import jdk.internal.crac.fd.Owners;
import jdk.internal.util.StaticProperty;

/**
 * In a copy that {@code jcrac} runs to train or to prove an image, keeps each file as it was before its first
 * change. {@code jcrac} puts it back afterwards. An entry of the journal is a name, a path and a zero byte, and the
 * file of that name has what was there. Without such a file, nothing was. Copies that run at once share the
 * journal, and the first entry for a path counts.
 */
public final class Undo {
    private static final Set<String> KEPT = new HashSet<>();

    // Null in any other JVM.
    private static volatile String directory;
    private static boolean isKeeping;

    private Undo() { }

    static void follow(String given) {
        directory = given.isEmpty() ? null : given;
    }

    private static boolean isWanted() {
        if (!Owners.ENABLED || !Epoch.isCopy()) {
            return false;
        }
        OwnFiles.follow();
        return directory != null;
    }

    /** Runs before a file is created, written or removed. */
    public static void changing(Object path) {
        if (isWanted() && !Logs.isCalledByWriter()) {
            keep(path.toString());
        }
    }

    /** Runs before a file, or a directory with all that is in it, is renamed. */
    public static void renaming(Object from, Object to) {
        if (isWanted()) {
            changing(from);
            changing(to);
            File source = new File(from.toString());
            String[] names = Files.isSymbolicLink(source.toPath()) ? null : source.list();
            for (int i = 0; names != null && i < names.length; i++) {
                renaming(new File(source, names[i]), new File(to.toString(), names[i]));
            }
        }
    }

    private static synchronized void keep(String path) {
        String real = isKeeping ? null : TemporaryFiles.realPath(path);
        // No other copy will see what is in this one's folder.
        if (real == null || OwnFiles.lead(real) != real || OwnFiles.leadBack(real) != real || KEPT.contains(real)) {
            return;
        }
        isKeeping = true;
        try (OutputStream journal = new FileOutputStream(new File(directory, Protocol.UNDO_JOURNAL), true)) {
            Path file = Path.of(real);
            String name = Long.toString(ProcessHandle.current().pid()).concat("-").concat(Integer.toString(KEPT.size()));
            if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
                if (real.startsWith("/proc/") || real.startsWith("/sys/") || real.startsWith("/dev/")
                        || Files.readAttributes(file, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS).isOther()) {
                    return;
                }
                Files.copy(file, Path.of(directory, name), LinkOption.NOFOLLOW_LINKS,
                           StandardCopyOption.COPY_ATTRIBUTES, StandardCopyOption.REPLACE_EXISTING);
            }
            journal.write(name.concat(real).concat("\0").getBytes(Charset.forName(StaticProperty.jnuEncoding())));
            KEPT.add(real);
            if (Files.isSymbolicLink(file)) {
                isKeeping = false;
                keep(file.toFile().getCanonicalPath());
            }
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot keep " + real + " as it is, before this trial copy changes it", e);
        } finally {
            isKeeping = false;
        }
    }
}
