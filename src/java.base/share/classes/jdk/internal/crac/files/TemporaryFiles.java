// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.files;

import java.io.File;
import java.io.IOException;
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
import jdk.internal.util.StaticProperty;

/**
 * What this JVM has created under its temporary directory, or marked for deletion
 * at its exit. An image carries that. All of its copies then use those paths,
 * so only the last of them that runs really removes one.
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
     */
    private record Entry(boolean deep, boolean marked, long time) { }

    private static final ReentrantLock LOCK = new ReentrantLock();
    // Real paths: those that are in no image yet, and those that are.
    private static final Map<String, Entry> OWN = new HashMap<>();
    private static final Map<String, Entry> SHARED = new HashMap<>();
    private static final Set<String> LEFT_OUT = new HashSet<>();
    private static volatile Set<String> spared = Set.of();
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
            String real = realPath(path.toString());
            if (real != null && isUnderTemporaryDirectory(real)) {
                add(real, replaces, false);
            }
        }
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

    /** Names the files that a copy in training must not remove. */
    public static void spare(List<String> paths) {
        if (!paths.isEmpty()) {
            spared = Set.copyOf(paths);
        }
    }

    /** Runs in place of a removal. If it returns false, the caller goes on with that. */
    public static boolean remove(Object path) {
        return Owners.ENABLED && (sharesAny || !spared.isEmpty()) && removeShared(realPath(path.toString()));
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
    private static String realPath(String path) {
        File file = new File(path).getAbsoluteFile();
        try {
            boolean isName = file.getParent() != null && !file.getName().equals(".") && !file.getName().equals("..");
            return isName ? new File(file.getParentFile().getCanonicalPath(), file.getName()).getPath() : null;
        } catch (IOException e) {
            return null;
        }
    }

    private static String parentOf(String path) {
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
        LOCK.lock();
        try {
            if (!OWN.containsKey(real) && covers(OWN, real) || new File(real).exists() && (!replaces || covers(SHARED, real))) {
                return;
            }
            Entry old = OWN.getOrDefault(real, new Entry(false, false, 0));
            OWN.put(real, new Entry(old.deep || !marked, old.marked || marked, System.nanoTime()));
            if (OWN.size() >= sizeToPrune) {
                prune(OWN);
                sizeToPrune = 2 * OWN.size() + LEAST_SIZE_TO_PRUNE;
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
        } else if (spared.contains(real)) {
            return true;
        }
        LOCK.lock();
        try {
            return !covers(OWN, real) && covers(SHARED, real) && Leases.removeUnlessInUse(real);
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
        sharesAny = !SHARED.isEmpty();

        Set<String> directories = new HashSet<>();
        for (Map.Entry<String, Entry> shared : new TreeMap<>(SHARED).entrySet()) {
            String parent = parentOf(shared.getKey());
            fields.add(Key.TEMPORARY, shared.getKey() + (shared.getValue().deep ? "/" : ""));
            if (!covers(SHARED, parent)) {
                directories.add(parent);
            }
        }
        for (String path : LEFT_OUT) {
            fields.add(Key.NOT_TEMPORARY, path);
        }
        Leases.renew(directories, claims, fields);
    }
}
