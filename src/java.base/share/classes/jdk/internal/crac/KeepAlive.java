// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

import java.util.concurrent.Semaphore;

/**
 * Keeps the JVM from exiting while a checkpoint's callbacks have stopped all
 * of the application's threads.
 */
final class KeepAlive implements Runnable, AutoCloseable {
    private final Semaphore done = new Semaphore(0);

    private KeepAlive() { }

    static KeepAlive start() {
        KeepAlive keepAlive = new KeepAlive();
        if (Thread.currentThread().isDaemon()) {
            Thread.ofPlatform().name("CRaC Keep Alive").daemon(false)
                  .inheritInheritableThreadLocals(false).start(keepAlive);
        }
        return keepAlive;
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
