// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package java.util.logging;

import java.io.IOException;

import jdk.internal.crac.Attempt;
import jdk.internal.crac.Checkpointer;
import jdk.internal.crac.Participant;
import jdk.internal.crac.Renewal;

/**
 * Lets a file handler in a copy choose its files as that of another process would: the first
 * whose lock is free. An image leaves the handler's descriptors out. Its monitor guards this.
 */
final class FileHandlerRenewal implements Participant {
    private final FileHandler handler;
    private final Renewal renewal = new Renewal();
    private volatile boolean keepsDescriptors;
    private IOException failure;

    /** The handler must hold on to this. */
    FileHandlerRenewal(FileHandler handler) {
        this.handler = handler;
        Checkpointer.register(this);
    }

    /** Runs before each use, since other threads do not wait for the callbacks. */
    void check() {
        if (renewal.isPending()) {
            synchronized (handler) {
                if (renewal.isDue() && !keepsDescriptors) {
                    reopen();
                }
            }
        }
    }

    private void reopen() {
        ErrorManager errors = handler.getErrorManager();
        try {
            handler.reopenFiles();
        } catch (IOException e) {
            failure = e;
        } finally {
            handler.setErrorManager(errors);
        }
    }

    @Override
    public void beforeCheckpoint(Attempt attempt) {
        keepsDescriptors = attempt.isCallbacksOnly();
    }

    @Override
    public void afterRestore(Attempt attempt) {
        synchronized (handler) {
            check();
            if (failure != null) {
                attempt.fail(new IOException("A java.util.logging.FileHandler could not open its file again,"
                                             + " and drops its records: " + failure, failure));
                failure = null;
            }
        }
    }
}
