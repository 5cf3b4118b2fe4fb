// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.fd;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;

import jdk.internal.crac.CracVM;
import jdk.internal.crac.files.Leases;

/**
 * An open descriptor, as it was when it was inspected.
 *
 * @param target its path, or the kernel's name for what has none
 * @param socket null unless it is a socket
 * @param owner null unless a Java object is known to have opened it
 */
record Descriptor(int fd, long inode, int traits, String target, boolean deleted, Endpoints socket, Owner owner) {
    private static final Set<String> EVENT_SOURCES =
        Set.of("anon_inode:[eventfd]", "anon_inode:[eventpoll]", "anon_inode:[timerfd]", "anon_inode:[signalfd]");
    private static final String DELETED = " (deleted)";
    // What a restore makes of a deleted file whose directory it cannot write to.
    private static final String DELETED_STAND_IN = "/memfd:crac-deleted";

    /** Every descriptor of the process but the VM's own, and the leases. */
    static List<Descriptor> all() throws IOException {
        // An attach connection may come or go during the listing.
        BitSet own = new BitSet();
        addOwn(own);
        List<Descriptor> all = new ArrayList<>();
        for (int fd : NativeDescriptors.list()) {
            Descriptor descriptor = inspect(fd);
            if (descriptor != null) {
                all.add(descriptor);
            }
        }
        addOwn(own);
        all.removeIf(descriptor -> own.get(descriptor.fd) || Leases.owns(descriptor.fd));
        return all;
    }

    private static void addOwn(BitSet own) {
        for (int fd : CracVM.ownDescriptors()) {
            if (fd >= 0) {
                own.set(fd);
            }
        }
    }

    /** Returns null when the descriptor is closed, or is replaced meanwhile. */
    static Descriptor inspect(int fd) {
        long inode = NativeDescriptors.inode(fd);
        byte[] link = NativeDescriptors.target(fd);
        if (inode == -1 || link == null) {
            return null;
        }
        int traits = NativeDescriptors.traits(fd);
        Endpoints socket = (traits & NativeDescriptors.SOCKET) != 0 ? Endpoints.of(HeldListeners.behind(fd), traits) : null;
        String target = NativeDescriptors.decode(link);
        boolean deleted = target.endsWith(DELETED) && !new File(target).exists();
        if (deleted) {
            target = target.substring(0, target.length() - DELETED.length());
            deleted = !isInstalledAgain(fd, traits, target);
        }
        Owner owner = Owners.of(fd);
        return NativeDescriptors.inode(fd) == inode
            ? new Descriptor(fd, inode, traits, target, deleted, socket, owner) : null;
    }

    /** Whether a file that is only read has been replaced by one with the same content, which will do for a copy. */
    private static boolean isInstalledAgain(int fd, int traits, String path) {
        int wanted = NativeDescriptors.REGULAR | NativeDescriptors.READ_ONLY;
        try {
            return (traits & wanted) == wanted && new File(path).isFile()
                && Files.mismatch(Path.of("/proc/self/fd/" + fd), Path.of(path)) == -1;
        } catch (IOException | InvalidPathException e) {
            return false;
        }
    }

    /** Whether it has all of these {@link NativeDescriptors} traits. */
    boolean is(int wanted) {
        return (traits & wanted) == wanted;
    }

    /** Whether it has a path: a regular file, a directory, a device or a named pipe. */
    boolean isFile() {
        return socket == null && target.startsWith("/");
    }

    boolean isPipe() {
        return is(NativeDescriptors.FIFO);
    }

    boolean isAppending() {
        return is(NativeDescriptors.REGULAR | NativeDescriptors.APPEND) && !is(NativeDescriptors.READ_ONLY);
    }

    /** Whether it is appended to by a logging library, or is the file of stdout or stderr. */
    boolean isLog() {
        return isAppending() && (hasRole(Owner.Role.LOG) || inode == NativeDescriptors.inode(1) || inode == NativeDescriptors.inode(2));
    }

    /** Whether it is a file of /proc or /sys, which has other content each time. */
    boolean isKernelFile() {
        return target.startsWith("/proc/") || target.startsWith("/sys/");
    }

    /** Whether it is a cache or a socket by which the C library asks SSSD for names. That opens them again when they fail. */
    boolean isOfNameService() {
        String path = socket != null ? socket.remotePath() : target;
        return owner == null && path != null && path.startsWith("/var/lib/sss/");
    }

    boolean isReadOnlyFile() {
        return is(NativeDescriptors.REGULAR | NativeDescriptors.READ_ONLY) && !deleted;
    }

    boolean isWritableFile() {
        return is(NativeDescriptors.REGULAR) && !is(NativeDescriptors.READ_ONLY);
    }

    /** Whether no other process can find it, so that each copy may have its own. A memfd is often passed on. */
    boolean isPrivateFile() {
        return is(NativeDescriptors.REGULAR) && deleted && !isLog()
            && (!target.startsWith("/memfd:") || target.equals(DELETED_STAND_IN));
    }

    /** Whether the kernel keeps state for it that no image can hold, and no stand-in can replace. */
    boolean isRing() {
        return target.equals("anon_inode:[io_uring]");
    }

    boolean canReopen() {
        if (socket != null) {
            return socket.listening() && socket.family() != Endpoints.Family.OTHER;
        }
        return isAppending() || isFile() && !deleted;
    }

    /** Whether CRIU saves it without privileges, and it leads to nothing outside the process. */
    boolean isEventSource() {
        return EVENT_SOURCES.contains(target);
    }

    /** Whether the kernel chose its port. Of native code's sockets, only a client of datagrams is taken to be such. */
    boolean hasAnyPort() {
        return socket != null && socket.local() != null && (owner != null ? owner.hasAnyPort()
            : is(NativeDescriptors.UDP) && socket.local().getPort() >= Endpoints.FIRST_EPHEMERAL_PORT);
    }

    boolean isTcpListener() {
        return is(NativeDescriptors.TCP) && socket.listening();
    }

    boolean hasRole(Owner.Role role) {
        return owner != null && owner.role() == role;
    }

    /** What it is. A rule's {@code regex} is looked for in this. */
    String description() {
        if (socket != null) {
            String kind = is(NativeDescriptors.TCP) ? "TCP socket" : is(NativeDescriptors.UDP) ? "UDP socket"
                : is(NativeDescriptors.UNIX) ? "Unix socket" : "socket";
            return kind + socket.describe();
        }
        return deleted ? target + DELETED : target;
    }

    @Override
    public String toString() {
        return description() + " (descriptor " + fd + ", "
            + (owner == null ? "inherited or opened by native code" : "owned by " + owner.type()) + ")";
    }
}
