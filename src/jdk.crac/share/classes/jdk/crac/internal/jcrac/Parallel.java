// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.internal.jcrac;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Runs tasks at once. */
final class Parallel {
    private static final ExecutorService THREADS = Executors.newCachedThreadPool(Thread.ofPlatform().daemon().factory());

    interface Task {
        void run() throws Failure;
    }

    private Parallel() { }

    /** Returns when all have ended, and throws the first one's failure. */
    static void run(List<Task> tasks) throws Failure {
        try {
            for (Future<?> result : THREADS.invokeAll(tasks.stream().map(Parallel::callable).toList())) {
                result.get();
            }
        } catch (ExecutionException e) {
            throw e.getCause() instanceof Failure failure ? failure : new Failure(e.getCause().toString());
        } catch (InterruptedException e) {
            throw new Failure("interrupted");
        }
    }

    private static Callable<Void> callable(Task task) {
        return () -> {
            task.run();
            return null;
        };
    }
}
