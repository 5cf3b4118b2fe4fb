// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.files;

import java.io.File;
import java.net.URL;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;

import jdk.internal.crac.Key;
import jdk.internal.crac.Message;
import jdk.internal.crac.fd.Owners;
import jdk.internal.misc.VM;
import sun.net.www.ParseUtil;

/**
 * Where the JVM's code came from, so that a restore can tell when that has been
 * replaced. The hooks run before the module system is up, so they use no lambdas.
 */
public final class CodeSources {
    // From each entry of a built-in class path to its real path at the time.
    private static final Map<String, String> ENTRIES = Owners.ENABLED ? new ConcurrentHashMap<>() : null;
    private static final Map<ClassFile, Boolean> CLASS_FILES = Owners.ENABLED ? new ConcurrentHashMap<>() : null;

    // A jar has no name. A record's own equals and hashCode would need method handles.
    private record ClassFile(String directory, String name) {
        @Override
        public boolean equals(Object other) {
            return other instanceof ClassFile file && directory.equals(file.directory) && name.equals(file.name);
        }

        @Override
        public int hashCode() {
            return (name.isEmpty() ? directory : name).hashCode();
        }
    }

    private CodeSources() { }

    /** Records an entry of the class path. */
    public static void resolved(String entry, File real) {
        if (Owners.ENABLED) {
            ENTRIES.putIfAbsent(entry, real.getPath());
        }
    }

    /** Records the file of a class from a directory, or else its jar, which its loader may close again. */
    public static void defined(Class<?> type, ProtectionDomain domain) {
        CodeSource source = Owners.ENABLED ? domain.getCodeSource() : null;
        URL location = source == null ? null : source.getLocation();
        if (location != null && location.getProtocol().equals("file")) {
            CLASS_FILES.put(new ClassFile(location.getPath(), location.getPath().endsWith("/") ? type.getName() : ""), Boolean.TRUE);
        }
    }

    /** Tells the engine that a path must still lead to its target. */
    public static void describeLink(String path, String target, Message fields) {
        String absolute = OwnFiles.lead(new File(path).getAbsolutePath());
        if (!absolute.equals(target)) {
            fields.add(Key.LINK, absolute);
            fields.add(Key.TARGET, target);
        }
    }

    /** Adds what the engine is to record. */
    public static void describe(Message fields) {
        String classPath = VM.getSavedProperty("java.class.path");
        for (String entry : classPath == null ? new String[0] : classPath.split(File.pathSeparator, -1)) {
            if (ENTRIES.containsKey(entry)) {
                fields.add(Key.CLASS_PATH, entry);
                fields.add(Key.TARGET, ENTRIES.get(entry));
            }
        }
        Set<String> files = new TreeSet<>();
        for (Map.Entry<String, String> entry : ENTRIES.entrySet()) {
            describeLink(entry.getKey(), entry.getValue(), fields);
            files.add(entry.getValue());
        }
        for (ClassFile file : CLASS_FILES.keySet()) {
            files.add(decode(file.directory) + (file.name.isEmpty() ? "" : "/" + file.name.replace('.', '/') + ".class"));
        }
        String source = System.getProperty("jdk.launcher.sourcefile");
        if (source != null) {
            files.add(new File(source).getAbsolutePath());
        }
        for (String file : files) {
            fields.add(Key.CODE, OwnFiles.lead(file));
        }
    }

    private static String decode(String path) {
        try {
            return new File(ParseUtil.decode(path)).getAbsolutePath();
        } catch (IllegalArgumentException e) {
            // File.toURL does not escape a percent sign.
            return path;
        }
    }
}
