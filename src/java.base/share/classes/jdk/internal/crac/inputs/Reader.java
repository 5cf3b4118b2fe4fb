// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.inputs;

import java.util.concurrent.ConcurrentHashMap;

import jdk.internal.crac.CracVM;
import jdk.internal.crac.files.Logs;

/** Who is reading an input, by the stack of the current thread. */
final class Reader {
    private static final String OWN = "jdk.internal.crac.";

    // How the names of the JDK's classes start that read again in a copy, or at each use.
    private static final String[] RENEWERS = {
        "sun.security.ssl.Renewed", "sun.net.spi.DefaultProxySelector", "java.util.TimeZone", "jdk.internal.agent.",
        "jdk.internal.platform.", "jdk.jfr.", "java.util.logging.FileHandlerRenewal", "java.net.InetAddress$HostsFileResolver" };

    private enum Role { OWN, RENEWER, OTHER }

    // Only the JDK's classes, which are never unloaded.
    private static final ConcurrentHashMap<Class<?>, Role> ROLES = new ConcurrentHashMap<>();

    private final Class<?>[] callers = CracVM.callers();

    /** The nearest class outside the JDK, unless one of the JDK's is reading for its own initialization. */
    String name() {
        return CracVM.nameOfLast(callers);
    }

    boolean isJdk() {
        return isOfJdk(callers[callers.length - 1]);
    }

    /** False if the JDK reads for a checkpoint, or sees to it that a copy reads again. */
    boolean counts() {
        int i = 0;
        while (i < callers.length && roleOf(callers[i]) == Role.OWN) {
            i++;
        }
        for (; i < callers.length; i++) {
            if (roleOf(callers[i]) != Role.OTHER) {
                return false;
            }
        }
        return true;
    }

    boolean writesLogs() {
        for (Class<?> caller : callers) {
            if (Logs.isWriter(caller.getName())) {
                return true;
            }
        }
        return false;
    }

    private static boolean isOfJdk(Class<?> type) {
        return type.getClassLoader() == null || type.getClassLoader() == ClassLoader.getPlatformClassLoader();
    }

    private static Role roleOf(Class<?> type) {
        if (!isOfJdk(type)) {
            return Role.OTHER;
        }
        Role role = ROLES.get(type);
        if (role == null) {
            role = type.getName().startsWith(OWN) ? Role.OWN : Role.OTHER;
            for (String renewer : RENEWERS) {
                if (type.getName().startsWith(renewer)) {
                    role = Role.RENEWER;
                }
            }
            ROLES.put(type, role);
        }
        return role;
    }
}
