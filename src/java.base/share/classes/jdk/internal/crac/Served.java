// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

import java.nio.charset.StandardCharsets;

/** The thread that answers {@code jcrac serve}, in a copy that it has started. */
public final class Served implements Runnable {
    static final int NONE = -1;

    private static volatile int current = NONE;
    private static volatile boolean hasWoken;

    private final int socket;

    private Served(int socket) {
        this.socket = socket;
    }

    /** The thread of an earlier copy finds its socket dead, and ends. */
    static void join(int socket) {
        current = socket;
        if (socket != NONE) {
            Thread thread = new Thread(null, new Served(socket), "CRaC Serve", 0, false);
            thread.setDaemon(true);
            thread.setContextClassLoader(ClassLoader.getSystemClassLoader());
            thread.start();
        }
    }

    /** Whether a descriptor is the socket to {@code jcrac serve}. */
    public static boolean owns(int fd) {
        return fd == current;
    }

    /** The listener in whose place a descriptor is while the copy does not accept, or else that descriptor. */
    public static int listenerBehind(int fd) {
        return hasWoken ? findListenerBehind(fd) : fd;
    }

    @Override
    public void run() {
        NetLibrary.load();
        sayAwake(socket);
        hasWoken = true;
        while (awaitHibernation(socket)) {
            Message request = new Message();
            request.add(Key.RESOURCES, "auto");
            request.add(Key.HIBERNATE, true);
            Attempt attempt = new Attempt(request, new Client(Client.NONE, true));
            Checkpointer.run(attempt);
            if (!attempt.isRestored()) {
                sayFailed(socket, Client.report(attempt).getBytes(StandardCharsets.UTF_8));
            }
        }
    }

    private static native int findListenerBehind(int fd);

    private static native void sayAwake(int socket);

    /** Answers the other requests. If it returns true, the copy has no client. Otherwise the socket is closed. */
    private static native boolean awaitHibernation(int socket);

    /** The copy accepts again. */
    private static native void sayFailed(int socket, byte[] cause);
}
