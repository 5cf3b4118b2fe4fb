// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.inputs;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

import jdk.internal.crac.CracVM;
import jdk.internal.crac.fd.Owners;
import jdk.internal.misc.VM;

/**
 * Searches a tool's heap for paths below its working directory. A run elsewhere could use one that the warm-up has left,
 * unless the tool makes it anew in each run. The copy that proves the image shows that: it ends with the same ones.
 */
public final class HeldDirectory {
    private HeldDirectory() { }

    /** Returns the name of an input for each. The arguments stay on the stack, and no run sees them. */
    public static Set<String> find(Collection<String> arguments) {
        Owners.forgetClosed();
        CracVM.collect();
        Object[] texts = CracVM.findInstances(new Class<?>[] { String.class, Path.of("").getClass() });
        String directory = FileInputs.keyOf("") + "/";
        Set<Object> recorded = Collections.newSetFromMap(new IdentityHashMap<>());
        FileInputs.addKeys(recorded);
        Set<String> given = givenToStart(arguments);
        List<String> code = classPath();
        Set<String> held = new HashSet<>();
        for (Object each : texts) {
            String text = each.toString();
            int at = text.indexOf(directory);
            String below = at < 0 ? "" : text.substring(at + directory.length());
            if (!below.isEmpty() && !recorded.contains(each) && !given.contains(text) && !isCode(text.substring(at), code, directory)) {
                held.add("it still holds the path of " + pathAtStartOf(below) + " there");
            }
        }
        return held;
    }

    /** The path may be part of a longer text. */
    private static String pathAtStartOf(String text) {
        int end = 0;
        while (end < text.length() && text.charAt(end) >= ' ' && ":,;!'\"".indexOf(text.charAt(end)) < 0) {
            end++;
        }
        return text.substring(0, end);
    }

    /** A restore compares these, or gives them anew. */
    private static Set<String> givenToStart(Collection<String> arguments) {
        Set<String> given = new HashSet<>(arguments);
        for (Map.Entry<String, String> property : VM.getSavedProperties().entrySet()) {
            given.add(property.getValue());
            given.add("-D" + property.getKey() + "=" + property.getValue());
        }
        Collections.addAll(given, StartCommand.OPTIONS);
        given.addAll(System.getenv().values());
        return given;
    }

    private static List<String> classPath() {
        List<String> entries = new ArrayList<>();
        for (String entry : VM.getSavedProperties().getOrDefault("java.class.path", "").split(File.pathSeparator)) {
            entries.add(FileInputs.keyOf(entry));
        }
        return entries;
    }

    private static boolean isCode(String path, List<String> classPath, String directory) {
        for (String entry : classPath) {
            boolean isSample = directory.startsWith(entry + "/");
            if (isSample ? path.endsWith(".class") || path.contains("/META-INF/") : path.startsWith(entry)) {
                return true;
            }
        }
        return false;
    }
}
