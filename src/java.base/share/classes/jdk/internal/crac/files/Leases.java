// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.files;

import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

import jdk.internal.crac.Claim;
import jdk.internal.crac.Fate;
import jdk.internal.crac.Key;
import jdk.internal.crac.Message;
import jdk.internal.crac.Protocol;
import jdk.internal.util.StaticProperty;

/**
 * How a JVM and all that descend from it, its family, know that they share temporary
 * files. Each holds a lock on one byte of the directories that those are in. The kernel
 * releases it when the process ends, and it is seen from any container that has the directory.
 */
public final class Leases {
    private static final Charset ENCODING = Charset.forName(StaticProperty.jnuEncoding());

    // By directory, where the root is empty. The lock of TemporaryFiles guards changes.
    private static final Map<String, Integer> DESCRIPTORS = new ConcurrentHashMap<>();
    // For the directories of the own files.
    private static final Set<Integer> OWN_DESCRIPTORS = ConcurrentHashMap.newKeySet();

    // The offset of the family's byte.
    private static long family;

    private Leases() { }

    /** Whether a descriptor is one of these. */
    public static boolean owns(int fd) {
        return DESCRIPTORS.containsValue(fd) || OWN_DESCRIPTORS.contains(fd);
    }

    /** Holds exactly these directories from now on. */
    static void renew(Set<String> shared, Set<String> own, List<Claim> claims, Message fields) {
        List<Integer> old = new ArrayList<>(DESCRIPTORS.values());
        old.addAll(OWN_DESCRIPTORS);
        DESCRIPTORS.clear();
        OWN_DESCRIPTORS.clear();
        if (family == 0) {
            family = newFamily();
        }
        for (String directory : shared) {
            int fd = take(bytes(directory.concat("/")), family);
            if (fd >= 0) {
                DESCRIPTORS.put(directory, fd);
                claims.add(new Claim(fd, inode(fd), Fate.LEASE));
            }
        }
        for (String directory : own) {
            int fd = take(bytes(directory.concat("/")), family + Protocol.OWN_LEASE_BYTE);
            if (fd >= 0) {
                OWN_DESCRIPTORS.add(fd);
                claims.add(new Claim(fd, inode(fd), Fate.OWN_LEASE));
            }
        }
        for (int fd : old) {
            close(fd);
        }
        fields.add(Key.FAMILY, family);
    }

    /** Returns true if the file is removed, or if it exists and another member of the family runs. */
    static boolean removeUnlessInUse(String path) {
        for (int slash = path.lastIndexOf('/'); slash >= 0; slash = path.lastIndexOf('/', slash - 1)) {
            Integer fd = DESCRIPTORS.get(path.substring(0, slash));
            if (fd != null) {
                return removeUnlessInUse(fd, family, bytes(path));
            }
        }
        return false;
    }

    /** Whether any process is known to have that file open for writing. */
    static boolean hasWriter(String path) {
        return hasWriter(bytes(path));
    }

    private static byte[] bytes(String path) {
        return path.concat("\0").getBytes(ENCODING);
    }

    private static native long newFamily();

    /** Opens a directory and locks the family's byte, or returns -1. */
    private static native int take(byte[] directory, long family);

    private static native long inode(int fd);

    private static native void close(int fd);

    private static native boolean removeUnlessInUse(int fd, long family, byte[] path);

    private static native boolean hasWriter(byte[] path);
}
