// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.files;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.locks.ReentrantLock;

import jdk.internal.crac.Claim;
import jdk.internal.crac.Key;
import jdk.internal.crac.Message;
import jdk.internal.crac.fd.Owners;
import jdk.internal.crac.inputs.FileInputs;
import jdk.internal.crac.inputs.Rereads;
import jdk.internal.misc.VM;
import jdk.internal.util.StaticProperty;

/**
 * What this JVM has created under its temporary directory, or marked for deletion
 * at its exit. An image carries that. What has a unique name becomes one of the
 * {@link OwnFiles}. All copies share the rest, as normal starts would, so only the
 * last of them that runs really removes one.
 *
 * <p>The hooks take a path as a String, File or Path, and compile to nothing in
 * a JVM that takes no checkpoints.
 */
public final class TemporaryFiles {
    // A hook runs before its file is created, so a younger entry may be missing and still count.
    private static final long CREATION_NANOS = 5_000_000_000L;
    private static final int LEAST_SIZE_TO_PRUNE = 1024;

    /**
     * @param deep whether all that is below it counts too
     * @param marked whether it is deleted at the exit, whenever it is created
     * @param unique whether no other start would choose its name
     */
    private record Entry(boolean deep, boolean marked, boolean unique, long time) { }

    private static final ReentrantLock LOCK = new ReentrantLock();
    // Real paths: those that are in no image yet, and those that are.
    private static final Map<String, Entry> OWN = new HashMap<>();
    private static final Map<String, Entry> SHARED = new HashMap<>();
    private static final Set<String> LEFT_OUT = new HashSet<>();
    // What the class library has created below the entries. Any other content comes from native code or from a child.
    private static final Map<String, Entry> BELOW = new HashMap<>();
    private static volatile boolean sharesAny;
    private static int sizeToPrune = LEAST_SIZE_TO_PRUNE;

    private TemporaryFiles() { }

    /**
     * Runs before a file, directory or link is created, or opened in a way that may create it.
     *
     * @param replaces whether what is there now will be gone
     */
    public static void creating(Object path, boolean replaces) {
        if (Owners.ENABLED) {
            changing(path);
            String real = realPath(path.toString());
            if (real != null && (isUnderTemporaryDirectory(real) || isScratch(real))) {
                add(real, replaces, false);
            }
        }
    }

    /** Runs before a file is opened for writing in a way that does not create it. */
    public static void changing(Object path) {
        if (Owners.ENABLED) {
            Undo.changing(path);
            FileInputs.changing(path.toString());
        }
    }

    /** Runs before a file or a directory is renamed. */
    public static void renaming(Object from, Object to) {
        if (Owners.ENABLED) {
            Undo.renaming(from, to);
            FileInputs.removing(from.toString());
            creating(to, true);
            File source = new File(from.toString());
            String real = realPath(to.toString());
            if (real != null && isKnown(real) && source.isDirectory()) {
                addContent(source, real);
            }
        }
    }

    private static void addContent(File source, String target) {
        File[] content = Files.isSymbolicLink(source.toPath()) ? null : source.listFiles();
        for (int i = 0; content != null && i < content.length; i++) {
            String below = target.concat("/").concat(content[i].getName());
            add(below, false, false);
            addContent(content[i], below);
        }
    }

    // Some servers have a temporary directory of their own, which may also hold what outlives them.
    private static boolean isScratch(String real) {
        int below = Math.max(real.lastIndexOf("/tmp/"), real.lastIndexOf("/temp/"));
        for (String above = real; below >= 0 && above.length() > below; above = parentOf(above)) {
            if (hasUniqueName(above)) {
                return above == real || isKnown(above);
            }
        }
        return false;
    }

    private static boolean isKnown(String real) {
        LOCK.lock();
        try {
            return covers(OWN, real) || covers(SHARED, real);
        } finally {
            LOCK.unlock();
        }
    }

    /** While frozen: whether a path is the temporary directory, or among what this class looks after. */
    public static boolean covers(String path) {
        String real = realPath(path);
        if (real == null) {
            return false;
        }
        boolean isDirectoryItself = isUnderTemporaryDirectory(real.concat("/")) && !isUnderTemporaryDirectory(real);
        boolean isGone = isUnderTemporaryDirectory(real) && hasUniqueName(real) && !new File(real).exists();
        return isDirectoryItself || isGone || isKnown(real) || isLeftOut(real);
    }

    private static boolean hasUniqueName(String real) {
        return UniqueNames.isUnique(real.substring(real.lastIndexOf('/') + 1), VM.isBooted() ? ProcessHandle.current().pid() : 0);
    }

    /** Runs for {@code File.deleteOnExit}. */
    public static void markedForDeletion(String path) {
        if (Owners.ENABLED) {
            String real = realPath(path);
            if (real != null) {
                add(real, true, true);
            }
        }
    }

    /** Keeps something out of the images, with all that is below it. */
    public static void leaveOut(Object path) {
        LOCK.lock();
        try {
            LEFT_OUT.add(realPath(path.toString()));
        } finally {
            LOCK.unlock();
        }
    }

    /** Runs in place of a removal. If it returns false, the caller goes on with that. */
    public static boolean remove(Object path) {
        if (!Owners.ENABLED) {
            return false;
        }
        Undo.changing(path);
        FileInputs.removing(path.toString());
        return Logs.spares(path) || sharesAny && removeShared(realPath(path.toString()));
    }

    /** Whether a real path is under the temporary directory: the one at the start, or the one named now. */
    public static boolean isUnderTemporaryDirectory(String real) {
        String now = System.getProperty("java.io.tmpdir", "");
        return isUnder(real, StaticProperty.javaIoTmpDir()) || !now.equals(StaticProperty.javaIoTmpDir()) && isUnder(real, now);
    }

    private static boolean isUnder(String real, String directory) {
        try {
            return !directory.isEmpty() && real.startsWith(new File(directory).getCanonicalPath().concat("/"));
        } catch (IOException e) {
            return false;
        }
    }

    // The last name may be a link itself.
    static String realPath(String path) {
        File file = new File(path).getAbsoluteFile();
        try {
            boolean isName = file.getParent() != null && !file.getName().equals(".") && !file.getName().equals("..");
            return isName ? new File(file.getParentFile().getCanonicalPath(), file.getName()).getPath() : null;
        } catch (IOException e) {
            return null;
        }
    }

    static String parentOf(String path) {
        return path.substring(0, Math.max(0, path.lastIndexOf('/')));
    }

    private static boolean covers(Map<String, Entry> entries, String path) {
        for (String above = parentOf(path); !above.isEmpty(); above = parentOf(above)) {
            Entry entry = entries.get(above);
            if (entry != null && entry.deep) {
                return true;
            }
        }
        return entries.containsKey(path);
    }

    private static void add(String real, boolean replaces, boolean marked) {
        // A tool's user has chosen that directory, wherever it is.
        if (Rereads.isInDirectory(real) && !new File("").getAbsolutePath().equals(StaticProperty.javaIoTmpDir())) {
            return;
        }
        LOCK.lock();
        try {
            boolean isBelow = !OWN.containsKey(real) && covers(OWN, real);
            if (new File(real).exists() && (!replaces || isBelow || covers(SHARED, real))) {
                return;
            }
            Map<String, Entry> entries = isBelow ? BELOW : OWN;
            Entry old = entries.getOrDefault(real, new Entry(false, false, false, 0));
            entries.put(real, new Entry(old.deep || !marked, old.marked || marked, hasUniqueName(real), System.nanoTime()));
            if (OWN.size() + BELOW.size() >= sizeToPrune) {
                prune(OWN);
                prune(BELOW);
                sizeToPrune = 2 * (OWN.size() + BELOW.size()) + LEAST_SIZE_TO_PRUNE;
            }
        } finally {
            LOCK.unlock();
        }
    }

    private static void prune(Map<String, Entry> entries) {
        long now = System.nanoTime();
        for (String path : List.copyOf(entries.keySet())) {
            Entry entry = entries.get(path);
            if (!entry.marked && now - entry.time > CREATION_NANOS && !new File(path).exists()) {
                entries.remove(path);
            }
        }
    }

    private static boolean removeShared(String real) {
        if (real == null) {
            return false;
        }
        LOCK.lock();
        try {
            return !covers(OWN, real) && covers(SHARED, real) && !OwnFiles.covers(real) && Leases.removeUnlessInUse(real);
        } finally {
            LOCK.unlock();
        }
    }

    /** Holds back the threads that create or remove temporary files, until {@link #thaw}. */
    public static void freeze() {
        LOCK.lock();
    }

    /** Ends {@link #freeze}. */
    public static void thaw() {
        LOCK.unlock();
    }

    /** While frozen: adds what the engine is to carry, and the descriptors that the copies need to share it. */
    public static void describe(List<Claim> claims, Message fields) {
        for (Map.Entry<String, Entry> own : OWN.entrySet()) {
            Entry old = SHARED.get(own.getKey());
            if (old == null || own.getValue().deep || !old.deep) {
                SHARED.put(own.getKey(), own.getValue());
            }
        }
        OWN.clear();
        SHARED.keySet().removeAll(LEFT_OUT);
        prune(SHARED);
        prune(BELOW);
        Set<String> ownPaths = findOwnPaths();
        Set<String> ownDirectories = OwnFiles.describe(ownPaths, withForeignContent(ownPaths), fields);
        Set<String> directories = new HashSet<>();
        for (Map.Entry<String, Entry> shared : new TreeMap<>(SHARED).entrySet()) {
            String parent = parentOf(shared.getKey());
            fields.add(Key.TEMPORARY, OwnFiles.lead(shared.getKey()) + (shared.getValue().deep ? "/" : ""));
            if (!covers(SHARED, parent) && !OwnFiles.covers(shared.getKey())) {
                directories.add(parent);
            }
        }
        sharesAny = !directories.isEmpty();
        for (String path : LEFT_OUT) {
            fields.add(Key.NOT_TEMPORARY, OwnFiles.lead(path));
        }
        Leases.renew(directories, ownDirectories, claims, fields);
    }

    /** The highest entries with unique names. Below a shared directory, which may be a store, only directories count. */
    private static Set<String> findOwnPaths() {
        Map<String, Entry> all = new TreeMap<>(BELOW);
        all.putAll(SHARED);
        Map<String, Entry> own = new HashMap<>();
        for (Map.Entry<String, Entry> each : all.entrySet()) {
            String path = each.getKey();
            boolean isHighest = !covers(SHARED, parentOf(path));
            if (each.getValue().unique && !covers(own, path) && !isLeftOut(path) && (isHighest || new File(path).isDirectory())) {
                own.put(path, new Entry(true, false, true, 0));
                // Each copy has it in a place of its own, so it is carried by itself.
                SHARED.put(path, new Entry(true, each.getValue().marked, true, each.getValue().time));
            }
        }
        return own.keySet();
    }

    private static boolean isLeftOut(String path) {
        for (String above = path; !above.isEmpty(); above = parentOf(above)) {
            if (LEFT_OUT.contains(above)) {
                return true;
            }
        }
        return false;
    }

    private static Set<String> withForeignContent(Set<String> paths) {
        Set<String> found = new HashSet<>();
        for (String path : paths) {
            if (hasForeignContent(new File(path))) {
                found.add(path);
            }
        }
        return found;
    }

    // A link with an absolute target would lead out of a copy's own folder.
    private static boolean hasForeignContent(File file) {
        try {
            if (Files.isSymbolicLink(file.toPath())) {
                Path target = Files.readSymbolicLink(file.toPath());
                return target.isAbsolute() && covers(SHARED, target.toString());
            }
        } catch (IOException | InvalidPathException e) {
            return false;
        }
        File[] content = LEFT_OUT.contains(file.getPath()) ? null : file.listFiles();
        for (int i = 0; content != null && i < content.length; i++) {
            boolean isKnown = BELOW.containsKey(content[i].getPath()) || SHARED.containsKey(content[i].getPath());
            if (!isKnown || hasForeignContent(content[i])) {
                return true;
            }
        }
        return false;
    }
}
