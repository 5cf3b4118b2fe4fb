// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.inputs;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

import jdk.internal.crac.Protocol;
import jdk.internal.crac.fd.Owners;
import jdk.internal.misc.VM;

/**
 * Code that resolves a link reads the file by its real path, and a normal start would resolve the link anew. So the
 * input is the path with the link, which may lead elsewhere by then, as those of a ConfigMap do.
 */
public final class Links {
    // From a real path to the one that was resolved.
    private static final Map<String, String> RESOLVED = Owners.ENABLED ? new ConcurrentHashMap<>() : null;

    private Links() { }

    /** Runs when a path has been resolved, and returns the real one. */
    public static String resolved(Object path, String real) {
        if (Owners.ENABLED && VM.isBooted() && RESOLVED.size() < Protocol.MAX_INPUTS) {
            String given = path.toString();
            if (!real.equals(given) && hasLink(given, real) && new Reader().counts()) {
                RESOLVED.put(real, FileInputs.keyOf(given));
            }
        }
        return real;
    }

    private static boolean hasLink(String given, String real) {
        try {
            return !given.startsWith("/proc/") && !given.startsWith("/dev/") && !Path.of(given).toAbsolutePath().normalize().toString().equals(real);
        } catch (InvalidPathException e) {
            return false;
        }
    }

    /** The path by which the application has come to one. */
    static String unresolve(String path) {
        for (int end = path.length(); end > 0 && !RESOLVED.isEmpty(); end = path.lastIndexOf('/', end - 1)) {
            String given = RESOLVED.get(path.substring(0, end));
            if (given != null) {
                return given.concat(path.substring(end));
            }
        }
        return path;
    }
}
