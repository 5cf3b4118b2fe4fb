// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.inputs;

import java.io.File;
import java.util.List;
import java.util.Map;
import java.util.Set;

import jdk.internal.crac.Input;
import jdk.internal.crac.Message;
import jdk.internal.crac.fd.Owners;
import jdk.internal.crac.files.TemporaryFiles;

/**
 * The files that have been read, looked for, listed or written. The engine looks at their content at the checkpoint,
 * and tells by the time whether it is still what was read.
 *
 * <p>The hooks take a path as a String, File or Path, and compile to nothing in a JVM that takes no checkpoints.
 */
public final class FileInputs {
    private static final Table PATHS = Owners.ENABLED ? new Table() : null;
    private static final List<String> CONFIGURATION_TYPES = List.of("xml", "properties", "json", "jsn", "yaml", "yml", "groovy");
    private static volatile long comparedMillis;

    private FileInputs() { }

    /** Runs before a file is opened for reading. */
    public static void reading(Object path) {
        if (Owners.ENABLED) {
            note(Input.READ, path.toString());
        }
    }

    /** Runs before a directory is listed. */
    public static void listing(Object path) {
        if (Owners.ENABLED) {
            note(Input.LISTED, path.toString());
        }
    }

    /** Runs when a path has been looked at. */
    public static void probed(Object path, boolean found) {
        if (Owners.ENABLED) {
            note(found ? Input.FOUND : Input.NOT_FOUND, path.toString());
        }
    }

    /** Runs before a path is looked at in a way that does not tell whether it exists. The engine finds that out. */
    public static void probing(Object path) {
        probed(path, true);
    }

    /** Runs before a file or a directory is created or written. */
    public static void changing(String path) {
        expectChangeBeside(path);
        note(Input.WRITTEN, path);
    }

    /** Runs before one is removed or renamed. */
    public static void removing(String path) {
        expectChangeBeside(path);
        Table.Entry known = PATHS.get(keyOf(path));
        if (known != null && known.kind() == Input.WRITTEN) {
            PATHS.remove(keyOf(path));
        } else if (known != null) {
            note(Input.WRITTEN, path);
        }
    }

    private static void expectChangeBeside(String path) {
        String key = keyOf(path);
        String directory = key.substring(0, Math.max(key.lastIndexOf('/'), 1));
        Table.Entry known = PATHS.get(directory);
        if (known != null && known.kind() == Input.LISTED) {
            PATHS.put(directory, known.at(0));
        }
    }

    /** The same for the usual spellings of one path. */
    static String keyOf(String path) {
        String key = new File(path).getAbsolutePath();
        while (key.contains("/./")) {
            key = key.replace("/./", "/");
        }
        return Links.unresolve(key.endsWith("/.") ? key.substring(0, Math.max(key.length() - 2, 1)) : key);
    }

    // What a path counts as is the most that has been done with it.
    private static int rank(Input kind) {
        if (kind == Input.LISTED) {
            return 3;
        } else if (kind == Input.WRITTEN) {
            return 2;
        }
        return kind == Input.READ ? 1 : 0;
    }

    private static void note(Input kind, String given) {
        // A class loader looks for each class in each directory.
        if (kind != Input.READ && given.endsWith(".class") || Rereads.isRun() && !Rereads.isOn()) {
            return;
        }
        String path = keyOf(given);
        if (Rereads.isOn()) {
            Rereads.noteFile(kind, path);
            // Not the tool's own string, which HeldDirectory has to find.
            path = String.valueOf(path.toCharArray());
        }
        Differences.readAgain(kind, path);
        Table.Entry known = PATHS.get(path);
        if (known != null && rank(kind) < rank(known.kind())) {
            return;
        }
        long millis = kind == Input.READ || kind == Input.LISTED ? System.currentTimeMillis() : 0;
        if (known != null && kind == known.kind()) {
            if (millis != 0) {
                PATHS.put(path, known.at(millis));
            }
            return;
        }
        Reader reader = new Reader();
        if (kind != Input.READ && !isConfiguration(path) && reader.writesLogs()) {
            PATHS.remove(path);
        } else if (reader.counts()) {
            boolean willFail = kind == Input.READ && !new File(path).exists();
            boolean isRelative = !given.startsWith("/") || known != null && known.isRelative();
            PATHS.put(path, new Table.Entry(willFail ? Input.NOT_FOUND : kind, reader.name(), willFail ? 0 : millis, isRelative));
        }
    }

    // All else that a library for logs looks for or writes is a log, or an archive of one.
    private static boolean isConfiguration(String path) {
        return CONFIGURATION_TYPES.contains(path.substring(path.lastIndexOf('.') + 1));
    }

    /** Notes a file that the JDK reads again in a copy. It is not compared, but has to be shipped. */
    public static void renewed(String path) {
        if (Owners.ENABLED && PATHS.get(keyOf(path)) == null) {
            PATHS.put(keyOf(path), new Table.Entry(Input.RENEWED_FILE, "javax.net.ssl"));
        }
    }

    /** A restore has compared the files. They may be other files than those that were read. */
    public static void compared(long millis) {
        comparedMillis = millis;
    }

    static void addKeys(Set<Object> keys) {
        for (Map.Entry<String, Table.Entry> file : PATHS.all()) {
            keys.add(file.getKey());
        }
    }

    static void describe(Message fields) {
        String here = keyOf("").endsWith("/") ? "/" : keyOf("") + "/";
        for (Map.Entry<String, Table.Entry> file : PATHS.all()) {
            Table.Entry entry = file.getValue();
            if (!TemporaryFiles.covers(file.getKey())) {
                long millis = entry.millis() == 0 ? 0 : Math.max(entry.millis(), comparedMillis);
                String path = file.getKey();
                if (entry.isRelative() && (path + "/").startsWith(here)) {
                    path = "./" + path.substring(Math.min(here.length(), path.length()));
                }
                Inputs.add(fields, entry.kind(), path, entry.reader(), null, millis);
            }
        }
        PATHS.describeLimit(fields);
    }
}
