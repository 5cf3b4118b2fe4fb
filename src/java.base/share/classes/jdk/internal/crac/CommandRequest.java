// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

/**
 * A checkpoint that {@code jcmd JDK.checkpoint} asked for. It runs on a thread
 * of its own, so that the one attach listener stays free.
 */
record CommandRequest(Attempt attempt) implements Runnable {
    /**
     * Called by the VM. With a connection, it returns null at once and the
     * answer goes there; without one, it waits and returns the answer.
     */
    static String submit(int connection, byte[] request) throws InterruptedException {
        Attempt attempt = new Attempt(new Message(request), new Client(connection));
        Thread thread = Thread.ofPlatform().name("CRaC Checkpoint").daemon(true)
                              .priority(Thread.NORM_PRIORITY).inheritInheritableThreadLocals(false)
                              .unstarted(new CommandRequest(attempt));
        thread.setContextClassLoader(ClassLoader.getSystemClassLoader());
        thread.start();
        if (connection != Client.NONE) {
            return null;
        }
        thread.join();
        return Client.report(attempt);
    }

    @Override
    public void run() {
        Checkpointer.run(attempt);
    }
}
