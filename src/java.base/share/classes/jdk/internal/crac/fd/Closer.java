// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.fd;

import java.io.IOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

import jdk.internal.crac.Attempt;
import jdk.internal.misc.InnocuousThread;

/** Carries out {@code action: close}. */
final class Closer {
    private static final int PATIENCE_SECONDS = 5;

    private Closer() { }

    /** Closes a descriptor, or tells the attempt why it could not. */
    static void close(Descriptor d, Attempt attempt) {
        try {
            if (d.owner() != null && d.owner().object() instanceof AutoCloseable owner) {
                closeOwner(owner);
            } else if (isUnchanged(d)) {
                NativeDescriptors.bury(d.fd(), d.socket() != null);
            }
        } catch (TimeoutException e) {
            attempt.fail(Obstacles.about(d, "could not be closed within " + PATIENCE_SECONDS
                                            + " seconds. Stop the thread that uses it in a Resource."));
        } catch (ExecutionException e) {
            attempt.fail(Obstacles.about(d, "could not be closed: " + e.getCause()));
        } catch (IOException e) {
            attempt.fail(Obstacles.about(d, "could not be closed: " + e));
        } catch (InterruptedException e) {
            attempt.fail(e);
        }
    }

    // A close method may wait for a lock that a blocked thread holds, or that this one does.
    private static void closeOwner(AutoCloseable owner)
            throws ExecutionException, InterruptedException, TimeoutException {
        FutureTask<Void> task = new FutureTask<>(() -> {
            owner.close();
            return null;
        });
        Thread thread = InnocuousThread.newSystemThread("CRaC Closer", task);
        thread.setDaemon(true);
        thread.start();
        task.get(PATIENCE_SECONDS, TimeUnit.SECONDS);
        thread.join();
    }

    // Inodes do not survive a restore, so the description stands in for one.
    private static boolean isUnchanged(Descriptor d) {
        Descriptor now = Descriptor.inspect(d.fd());
        return now != null && now.owner() == d.owner()
            && (now.description().equals(d.description()) || now.isPipe() && d.isPipe());
    }
}
