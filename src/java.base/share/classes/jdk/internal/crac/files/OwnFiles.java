// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.files;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

import jdk.internal.access.SharedSecrets;
import jdk.internal.crac.CracVM;
import jdk.internal.crac.Epoch;
import jdk.internal.crac.Key;
import jdk.internal.crac.Message;
import jdk.internal.crac.fd.Owners;

/**
 * The temporary files and directories in an image whose names are unique, so that two normal starts would not share
 * them. Neither do two copies. One that finds them in use gets its own in another folder, and the class library
 * leads each path there just before it reaches the kernel. The application goes on seeing the first path.
 */
public final class OwnFiles {
    // After the application's hooks, and the files that are deleted at the exit.
    private static final int SHUTDOWN_SLOT = 3;

    /** @param place the directory that has it now */
    private record Own(String parent, String name, String place) {
        String seen() {
            return parent.concat("/").concat(name);
        }

        String actual() {
            return place.concat("/").concat(name);
        }
    }

    // By the path that the application sees. The lock of TemporaryFiles guards changes.
    private static final Map<String, Own> ALL = Owners.ENABLED ? new ConcurrentHashMap<>() : null;
    // Actual paths.
    private static final Set<String> WRITTEN_NATIVELY = new HashSet<>();

    // By name: those that are not where they seem.
    private static volatile Map<String, Own> moved = new HashMap<>();
    private static volatile List<String> folders = new ArrayList<>();
    private static volatile int epoch;
    private static boolean hasShutdownHook;

    private OwnFiles() { }

    /** Learns where the latest restore has put them. Any thread may need that before the callbacks run. */
    public static void follow() {
        if (Owners.ENABLED && epoch != Epoch.current()) {
            followRestore();
        }
    }

    private static synchronized void followRestore() {
        if (epoch == Epoch.current()) {
            return;
        }
        Message restore = CracVM.earlyFields();
        List<String> from = restore.all(Key.MOVED_FROM);
        List<String> to = restore.all(Key.MOVED_TO);
        if (!from.isEmpty()) {
            Map<String, Own> now = new HashMap<>();
            for (Own own : ALL.values()) {
                int index = from.indexOf(own.place.isEmpty() ? "/" : own.place);
                Own next = index < 0 ? own : new Own(own.parent, own.name, to.get(index));
                ALL.put(own.seen(), next);
                if (!next.place.equals(next.parent)) {
                    now.put(next.name, next);
                }
            }
            moved = now;
            folders = to;
            removeEmptyFoldersAtExit();
        }
        Undo.follow(restore.get(Key.UNDO));
        epoch = Epoch.current();
    }

    /** Whether {@link #lead} changes any path. */
    public static boolean areMoved() {
        if (!Owners.ENABLED || !Epoch.isCopy()) {
            return false;
        }
        follow();
        return !moved.isEmpty();
    }

    /** The path to give to the kernel. It is the same object if nothing changes. */
    public static String lead(String path) {
        if (!areMoved()) {
            return path;
        }
        for (int start = 0, end; start < path.length(); start = end + 1) {
            end = path.indexOf('/', start) < 0 ? path.length() : path.indexOf('/', start);
            Own own = moved.get(path.substring(start, end));
            if (own != null && leadsTo(path.substring(0, start), own.parent)) {
                String rest = path.substring(end);
                int out = indexOfWayOut(rest);
                return out < 0 ? own.actual().concat(rest) : lead(own.parent.concat("/").concat(rest.substring(out)));
            }
        }
        return path;
    }

    /** The same for a file. */
    public static File lead(File file) {
        String path = areMoved() ? lead(file.getPath()) : null;
        return path == null || path == file.getPath() ? file : new File(path);
    }

    private static boolean leadsTo(String start, String directory) {
        try {
            return start.equals(directory.concat("/")) || new File(start).getCanonicalPath().equals(directory);
        } catch (IOException e) {
            return false;
        }
    }

    /** Where a path goes on after the ".." that leaves its first directory, or -1. */
    private static int indexOfWayOut(String path) {
        int depth = 0;
        for (int start = 1, end; path.contains("/..") && start < path.length(); start = end + 1) {
            end = path.indexOf('/', start) < 0 ? path.length() : path.indexOf('/', start);
            String name = path.substring(start, end);
            if (name.equals("..") && depth-- == 0) {
                return end;
            } else if (!name.equals("..") && !name.equals(".") && !name.isEmpty()) {
                depth++;
            }
        }
        return -1;
    }

    /** Turns a real path from the kernel into the one that the application knows. */
    public static String leadBack(String real) {
        if (areMoved()) {
            for (String folder : folders) {
                if (real.startsWith(folder.concat("/"))) {
                    int end = real.indexOf('/', folder.length() + 1);
                    Own own = moved.get(real.substring(folder.length() + 1, end < 0 ? real.length() : end));
                    return own == null ? real : own.parent.concat(real.substring(folder.length()));
                }
            }
        }
        return real;
    }

    /** For a child process: leads the paths within a text, such as an argument. It may be null. */
    public static String leadWithin(String text) {
        if (text == null || !areMoved()) {
            return text;
        }
        String led = lead(text);
        for (Own own : moved.values()) {
            led = led.replace(own.seen(), own.actual());
        }
        return led;
    }

    /** The same for a command. */
    public static String[] leadWithin(String[] words) {
        String[] led = areMoved() ? words.clone() : words;
        for (int i = 0; led != words && i < led.length; i++) {
            led[i] = leadWithin(led[i]);
        }
        return led;
    }

    /** The same for the environment of a command, which is null if it is this JVM's. */
    public static Map<String, String> leadWithin(Map<String, String> variables) {
        if (variables == null || !areMoved()) {
            return variables;
        }
        Map<String, String> led = new ProcessBuilder().environment();
        led.clear();
        for (Map.Entry<String, String> variable : variables.entrySet()) {
            led.put(variable.getKey(), leadWithin(variable.getValue()));
        }
        return led;
    }

    /** Notes, for the checkpoint that is being prepared, that native code has a file open for writing. */
    public static void writtenByNativeCode(String actual) {
        WRITTEN_NATIVELY.add(actual);
    }

    /** Whether a real path is one of them, or is below one. */
    static boolean covers(String real) {
        for (String above = real; !above.isEmpty(); above = TemporaryFiles.parentOf(above)) {
            if (ALL.containsKey(above)) {
                return true;
            }
        }
        return false;
    }

    /** Makes these real paths the ones that the next image has. Returns the directories that they are in now. */
    static Set<String> describe(Set<String> paths, Set<String> withForeignContent, Message fields) {
        ALL.keySet().retainAll(paths);
        Set<String> places = new HashSet<>();
        for (String path : paths) {
            String parent = TemporaryFiles.parentOf(path);
            Own known = moved.get(path.substring(parent.length() + 1));
            Own own = known != null && known.parent.equals(parent) ? known : new Own(parent, path.substring(parent.length() + 1), parent);
            ALL.put(path, own);
            boolean isPinned = withForeignContent.contains(path);
            for (String written : WRITTEN_NATIVELY) {
                isPinned |= written.concat("/").startsWith(own.actual().concat("/"));
            }
            fields.add(isPinned ? Key.PINNED : Key.OWN, own.actual());
            places.add(own.place);
        }
        WRITTEN_NATIVELY.clear();
        return places;
    }

    private static void removeEmptyFoldersAtExit() {
        if (!hasShutdownHook) {
            hasShutdownHook = true;
            SharedSecrets.getJavaLangAccess().registerShutdownHook(SHUTDOWN_SLOT, true, new Runnable() {
                @Override
                public void run() {
                    for (String folder : folders) {
                        new File(folder).delete();
                    }
                }
            });
        }
    }
}
