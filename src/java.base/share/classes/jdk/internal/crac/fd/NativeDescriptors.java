// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.fd;

import java.io.IOException;
import java.lang.annotation.Native;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;

/** What the kernel knows about this process's descriptors. */
final class NativeDescriptors {
    // The bits of traits().
    @Native static final int REGULAR = 1;
    @Native static final int FIFO = 1 << 1;
    @Native static final int SOCKET = 1 << 2;
    @Native static final int READ_ONLY = 1 << 3;
    @Native static final int APPEND = 1 << 4;
    @Native static final int INET = 1 << 5;
    @Native static final int UNIX = 1 << 6;
    @Native static final int TCP = 1 << 7;
    @Native static final int UDP = 1 << 8;
    @Native static final int LISTENING = 1 << 9;
    @Native static final int ESTABLISHED = 1 << 10;
    /** The peer has gone, and has left nothing to read. */
    @Native static final int DRAINED = 1 << 11;
    /** The socket is the JDWP agent's. */
    @Native static final int DEBUGGER = 1 << 12;
    @Native static final int DATAGRAM = 1 << 13;
    @Native static final int DIRECTORY = 1 << 14;
    /** Of a pipe or a Unix socket: an error waits to be reported, or nobody reads any more. */
    @Native static final int FAILED = 1 << 15;
    /** Of the same: nobody writes any more. */
    @Native static final int HUNG_UP = 1 << 16;

    private static final Charset NAMES = namesCharset();

    private NativeDescriptors() { }

    // The C locale claims ASCII, while the names on its file systems are UTF-8.
    private static Charset namesCharset() {
        Charset platform = Charset.forName(System.getProperty("sun.jnu.encoding"), StandardCharsets.UTF_8);
        return platform.equals(StandardCharsets.US_ASCII) ? StandardCharsets.UTF_8 : platform;
    }

    static String decode(byte[] name) {
        return new String(name, NAMES);
    }

    /** The open numbers, in order, without the one that the listing itself takes. */
    static native int[] list() throws IOException;

    /** The inode, or -1 when the descriptor is closed. */
    static native long inode(int fd);

    static native int traits(int fd);

    /** What the descriptor's link in /proc points to, or null when it is closed. */
    static native byte[] target(int fd);

    /**
     * One end of a socket, or null when it has none: the port in network order
     * followed by the IP address, or a Unix socket's name.
     */
    static native byte[] address(int fd, boolean remote);

    /**
     * Closes what a number refers to, and leaves a dead stand-in there. Native
     * code that still uses the number then cannot reach some later file.
     */
    static native void bury(int fd, boolean socket) throws IOException;

    static native boolean pipe(int[] ends);
}
