// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.fd;

import java.io.FileDescriptor;
import java.io.Serial;
import java.lang.ref.WeakReference;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.Channel;
import java.nio.channels.SelectableChannel;

/** The Java object that opened a descriptor, held weakly. */
final class Owner {
    static final String STACKS_PROPERTY = "jdk.crac.collect-fd-stacktraces";

    private static final boolean COLLECT_STACKS = Boolean.getBoolean(STACKS_PROPERTY);

    enum Role { APPLICATION, ARCHIVE, LOG, MANAGEMENT, MACHINERY, RENEWED }

    private final WeakReference<Object> object;
    // Weak too, because a FileDescriptor refers to its streams.
    private final WeakReference<FileDescriptor> handle;
    private final String type;
    private final String path;
    private final Throwable origin;
    private volatile Role role;
    private volatile boolean released;
    private volatile boolean anyPort;

    Owner(Object object, FileDescriptor handle, String path, Role role) {
        this.object = new WeakReference<>(object);
        this.handle = handle == null ? null : new WeakReference<>(handle);
        this.type = object.getClass().getName();
        this.path = path;
        this.origin = COLLECT_STACKS ? new Origin() : null;
        this.role = role;
    }

    /** The object, or null once it has been collected. */
    Object object() {
        return object.get();
    }

    String type() {
        return type;
    }

    /** The path as the application spelled it, or null. */
    String path() {
        return path;
    }

    /** The stack that opened the descriptor, or null. */
    Throwable origin() {
        return origin;
    }

    Role role() {
        return role;
    }

    void assume(Role role) {
        this.role = role;
    }

    /** Whether the kernel chose the socket's port, which will be another in the next run. */
    boolean hasAnyPort() {
        return anyPort;
    }

    void takeAnyPort() {
        anyPort = true;
    }

    void release() {
        released = true;
    }

    boolean has(FileDescriptor fd) {
        return handle != null && handle.refersTo(fd);
    }

    /** Whether the number is still this owner's, and has not been handed out again. */
    boolean holds(int fd) {
        if (handle == null) {
            return !released;
        }
        FileDescriptor current = handle.get();
        if (current == null || Owners.number(current) != fd) {
            return false;
        }
        // A closed socket leaves its number in its FileDescriptor.
        Object owner = object();
        if (owner instanceof Socket socket) {
            return !socket.isClosed();
        } else if (owner instanceof ServerSocket listener) {
            return !listener.isClosed();
        } else if (owner instanceof SelectableChannel channel) {
            return channel.isOpen() || channel.isRegistered();
        } else if (owner instanceof Channel channel) {
            return channel.isOpen();
        }
        return owner != null;
    }

    /** Whether this is a closed channel, whose descriptor stays open until its selector next selects. */
    boolean awaitsSelector() {
        return object() instanceof SelectableChannel channel && !channel.isOpen();
    }

    private static final class Origin extends Exception {
        @Serial
        private static final long serialVersionUID = 1L;

        Origin() {
            super("Opened by thread \"".concat(Thread.currentThread().getName()).concat("\""));
        }

        @Override
        public String toString() {
            return getMessage();
        }
    }
}
