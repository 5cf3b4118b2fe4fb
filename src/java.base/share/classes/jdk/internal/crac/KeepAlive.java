// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;

import jdk.internal.access.SharedSecrets;

/**
 * Keeps the JVM from exiting while a checkpoint's callbacks have stopped all
 * of the application's threads.
 */
final class KeepAlive implements Runnable, AutoCloseable {
    private static final String NAME = "CRaC Keep Alive";

    private final Semaphore done = new Semaphore(0);

    private KeepAlive() { }

    static KeepAlive start() {
        KeepAlive keepAlive = new KeepAlive();
        if (Thread.currentThread().isDaemon()) {
            Thread.ofPlatform().name(NAME).daemon(false)
                  .inheritInheritableThreadLocals(false).start(keepAlive);
        }
        return keepAlive;
    }

    /** The threads for whose end the JVM waits, other than those that only stand in for them. */
    static List<Thread> applicationThreads() {
        List<Thread> threads = new ArrayList<>();
        for (Thread thread : SharedSecrets.getJavaLangAccess().getAllThreads()) {
            if (!thread.isDaemon() && !thread.getName().equals(NAME) && !thread.getName().equals("DestroyJavaVM")) {
                threads.add(thread);
            }
        }
        return threads;
    }

    @Override
    public void run() {
        done.acquireUninterruptibly();
    }

    @Override
    public void close() {
        done.release();
    }
}
