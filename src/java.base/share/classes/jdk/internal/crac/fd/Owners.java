// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.fd;

import java.io.FileDescriptor;
import java.net.ServerSocket;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

import jdk.internal.access.SharedSecrets;
import jdk.internal.crac.CracVM;
import jdk.internal.crac.files.Logs;

/**
 * Which Java object opened which descriptor. The class library calls these
 * hooks, which compile to nothing in a JVM that takes no checkpoints. They run
 * before the module system is up, so they use no lambdas.
 */
public final class Owners {
    /** Whether this JVM takes checkpoints. */
    public static final boolean ENABLED = CracVM.isConfigured();

    // The next open of a number replaces its entry, so the table needs no
    // cleaning and is no larger than the kernel's.
    private static final ConcurrentHashMap<Integer, Owner> TABLE = ENABLED ? new ConcurrentHashMap<>() : null;

    private Owners() { }

    /** Records a socket or a channel. */
    public static void add(Object owner, FileDescriptor fd) {
        add(owner, fd, null);
    }

    /** Records a file, with the path that the application gave. */
    public static void add(Object owner, FileDescriptor fd, String path) {
        if (ENABLED && fd != null) {
            boolean isLog = SharedSecrets.getJavaIOFileDescriptorAccess().getAppend(fd) && (isLog(fd) || Logs.opening());
            TABLE.put(number(fd), new Owner(owner, fd, path, isLog ? Owner.Role.LOG : Owner.Role.APPLICATION));
        }
    }

    // A stream hands its descriptor on to its channel.
    private static boolean isLog(FileDescriptor fd) {
        Owner owner = TABLE.get(number(fd));
        return owner != null && owner.role() == Owner.Role.LOG && owner.has(fd);
    }

    /** Records a directory stream, which must call {@link #release}. */
    public static void addDirectory(Object stream, int fd, int duplicate) {
        if (ENABLED) {
            Owner owner = new Owner(stream, null, null, Owner.Role.APPLICATION);
            TABLE.put(fd, owner);
            TABLE.put(duplicate, owner);
        }
    }

    /** Records what a selector, poller or watch service is made of. It must call {@link #release}. */
    public static void addMachinery(Object machine, int... fds) {
        if (ENABLED) {
            Owner owner = new Owner(machine, null, null, Owner.Role.MACHINERY);
            for (int fd : fds) {
                TABLE.put(fd, owner);
            }
        }
    }

    /** Forgets the owner of a descriptor that is about to be closed, with all its other descriptors. */
    public static void release(int fd) {
        if (ENABLED) {
            Owner owner = TABLE.get(fd);
            if (owner != null) {
                owner.release();
            }
        }
    }

    /** Lets go of what is known of descriptors that have been closed. */
    public static void forgetClosed() {
        TABLE.entrySet().removeIf(entry -> !entry.getValue().holds(entry.getKey()));
    }

    /** Notes that a recorded file is read as a zip archive. */
    public static void markArchive(FileDescriptor fd) {
        if (ENABLED) {
            Owner owner = of(number(fd));
            if (owner != null) {
                owner.assume(Owner.Role.ARCHIVE);
            }
        }
    }

    /** Notes that the JDK opens a recorded stream or channel anew in each copy. */
    public static void markRenewed(Object object) {
        if (ENABLED) {
            for (Owner owner : TABLE.values()) {
                if (owner.object() == object) {
                    owner.assume(Owner.Role.RENEWED);
                }
            }
        }
    }

    /** Notes the port that a socket was asked to bind. */
    public static void bound(FileDescriptor fd, int port) {
        Owner owner = ENABLED && port == 0 ? of(number(fd)) : null;
        if (owner != null) {
            owner.takeAnyPort();
        }
    }

    /** Notes that the JMX agent listens on a port. */
    public static void markManagementPort(int port) {
        if (ENABLED) {
            for (Owner owner : TABLE.values()) {
                if (owner.object() instanceof ServerSocket listener && listener.getLocalPort() == port) {
                    owner.assume(Owner.Role.MANAGEMENT);
                }
            }
        }
    }

    /** Whether the JMX agent listens on any port. */
    public static boolean hasManagementPort() {
        return hasOpen(Owner.Role.MANAGEMENT, "");
    }

    /** Whether a file is open by a path that starts so. */
    public static boolean hasOpenFile(String prefix) {
        return hasOpen(Owner.Role.APPLICATION, prefix);
    }

    private static boolean hasOpen(Owner.Role role, String prefix) {
        if (ENABLED) {
            for (Map.Entry<Integer, Owner> entry : TABLE.entrySet()) {
                Owner owner = entry.getValue();
                if (owner.role() == role && (owner.path() == null ? "" : owner.path()).startsWith(prefix) && owner.holds(entry.getKey())) {
                    return true;
                }
            }
        }
        return false;
    }

    /** The present owner of a descriptor, or null when no Java object is known to have one. */
    static Owner of(int fd) {
        Owner owner = ENABLED ? TABLE.get(fd) : null;
        return owner != null && owner.holds(fd) ? owner : null;
    }

    static int number(FileDescriptor fd) {
        return SharedSecrets.getJavaIOFileDescriptorAccess().get(fd);
    }
}
