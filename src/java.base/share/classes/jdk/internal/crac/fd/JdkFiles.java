// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.fd;

import java.io.File;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

import jdk.internal.misc.VM;
import jdk.internal.util.StaticProperty;

/** The files that the JVM was started from: the JDK, the class path and the module path. */
final class JdkFiles {
    private static final List<String> CLASS_PATHS = List.of("java.class.path", "jdk.boot.class.path.append");
    private static final List<String> MODULE_PATHS = List.of("jdk.module.path", "jdk.module.upgrade.path");

    private final String home = real(StaticProperty.javaHome()) + "/";
    private final Set<String> classPath = entries(CLASS_PATHS);
    private final Set<String> modulePath = entries(MODULE_PATHS);
    // A distribution may link this to a place outside the JDK.
    private final String modules = real(home + "lib/modules");

    boolean contains(String path) {
        return path.startsWith(home) || path.equals(modules) || classPath.contains(path) || modulePath.contains(path)
            || path.endsWith(".jar") && modulePath.contains(new File(path).getParent());
    }

    private static Set<String> entries(List<String> properties) {
        Set<String> entries = new HashSet<>();
        for (String property : properties) {
            String value = VM.getSavedProperty(property);
            if (value != null) {
                for (String entry : value.split(File.pathSeparator)) {
                    entries.add(real(entry));
                }
            }
        }
        return entries;
    }

    private static String real(String path) {
        try {
            return new File(path).getCanonicalPath();
        } catch (IOException e) {
            return path;
        }
    }
}
