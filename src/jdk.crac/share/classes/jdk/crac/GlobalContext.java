// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Objects;

import jdk.internal.crac.Attempt;
import jdk.internal.crac.Checkpointer;
import jdk.internal.crac.ResourceList;

/** The application's resources, as one participant of a checkpoint. */
final class GlobalContext extends Context<Resource> {
    private final ResourceList<Resource> resources = new ResourceList<>() {
        @Override
        protected void notifyCheckpoint(Resource resource, Attempt attempt) throws Exception {
            if (logger == null) {
                logger = System.getLogger("jdk.crac");
            }
            logsCallbacks = logger.isLoggable(Level.DEBUG);
            log("beforeCheckpoint", resource);
            try {
                resource.beforeCheckpoint(GlobalContext.this);
            } catch (CheckpointException e) {
                flatten(e, attempt);
            }
        }

        @Override
        protected void notifyRestore(Resource resource, Attempt attempt) throws Exception {
            log("afterRestore", resource);
            try {
                resource.afterRestore(GlobalContext.this);
            } catch (RestoreException e) {
                flatten(e, attempt);
            }
        }
    };

    // Until logging is set up, the JDK keeps each logger that it has handed out.
    private Logger logger;
    // So that a restore need not ask.
    private boolean logsCallbacks;

    GlobalContext() {
        Checkpointer.registerApplication(resources);
    }

    @Override
    public void register(Resource resource) {
        resources.add(Objects.requireNonNull(resource, "resource"));
    }

    @Override
    public void beforeCheckpoint(Context<? extends Resource> context) throws CheckpointException {
        throw suppressing(new CheckpointException(), List.of(notByHand()));
    }

    @Override
    public void afterRestore(Context<? extends Resource> context) throws RestoreException {
        throw suppressing(new RestoreException(), List.of(notByHand()));
    }

    // The toString of a proxy may throw.
    private void log(String callback, Resource resource) {
        if (logsCallbacks) {
            logger.log(Level.DEBUG, callback + " " + Objects.toIdentityString(resource));
        }
    }

    private static Throwable notByHand() {
        return new UnsupportedOperationException(
            "Only a checkpoint notifies the global context: call Core.checkpointRestore()");
    }

    private static void flatten(Exception container, Attempt attempt) {
        Throwable[] problems = container.getSuppressed();
        if (problems.length == 0) {
            attempt.fail(container);
        }
        for (Throwable problem : problems) {
            attempt.fail(problem);
        }
    }

    static <E extends Exception> E suppressing(E container, List<Throwable> problems) {
        for (Throwable problem : problems) {
            container.addSuppressed(problem);
        }
        return container;
    }
}
