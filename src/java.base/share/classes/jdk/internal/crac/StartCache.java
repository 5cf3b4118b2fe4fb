// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * A start under {@code CRaCCache} that has found no image. Once the application listens, this thread takes one for the
 * next start, while the {@link Gate} keeps the clients waiting.
 */
final class StartCache implements Runnable {
    /** Of CRaCWarmUpTimeout: by when the requests begin, by when they end, and by when the checkpoint begins. */
    private static final int REQUESTS_BEGIN_PERCENT = 40;
    private static final int REQUESTS_END_PERCENT = 60;
    private static final int CHECKPOINT_PERCENT = 75;
    private static final int OLDEST_IN_TIMEOUTS = 12;
    private static final String TOO_OLD = "it has not listened within " + OLDEST_IN_TIMEOUTS + " times -XX:CRaCWarmUpTimeout";
    /** A copy that fails within this time has its image set aside. */
    private static final long PROBATION_NANOS = TimeUnit.SECONDS.toNanos(10);
    /** For a framework to open again a port that its callback has closed. */
    private static final long REOPEN_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private final Message miss = CracVM.startFields();
    private final long timeoutNanos = TimeUnit.MILLISECONDS.toNanos(Long.parseLong(miss.get(Key.WARM_UP_MILLIS)));
    private final Quiet quiet = new Quiet(Thread.currentThread());
    private final long launched = System.nanoTime();
    private long began;

    private StartCache() { }

    /** Runs on the main thread. */
    static void begin() {
        StartCache cache = new StartCache();
        CacheHelper.keepVariables(cache.miss);
        Gate.begin();
        start("CRaC Cache", cache);
    }

    private static Thread start(String name, Runnable task) {
        Thread thread = new Thread(null, task, name, 0, false);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    @Override
    public void run() {
        Gate.awaitListener();
        began = System.nanoTime();
        String refusal = "this JVM has failed";
        try {
            refusal = claim();
        } finally {
            Gate.decide(refusal.isEmpty());
        }
        if (!refusal.isEmpty()) {
            Gate.finish(false);
            report(refusal);
            return;
        }
        String objection = "this JVM has failed";
        try {
            objection = saveOnceReady();
        } finally {
            if (!Epoch.isCopy()) {
                conclude(objection);
            }
        }
        if (Epoch.isCopy()) {
            sleepUntil(System.nanoTime() + PROBATION_NANOS);
            CracVM.endProbation();
        }
    }

    /** Returns why this start writes no image, or an empty text. */
    private String claim() {
        if (miss.get(Key.DIRECTORY).isEmpty()) {
            return miss.get(Key.REFUSAL);
        }
        return isTooOld() ? TOO_OLD : CacheHelper.runEngine(Protocol.COMMAND_CACHE_CLAIM, miss);
    }

    /** A JVM that listens only then has been doing its real work, in the middle of which no other start may go on. */
    private boolean isTooOld() {
        return System.nanoTime() - launched > timeoutNanos * OLDEST_IN_TIMEOUTS;
    }

    private long after(int percent) {
        return began + timeoutNanos * percent / 100;
    }

    private static void sleepUntil(long deadline) {
        for (long left; (left = deadline - System.nanoTime()) > 0 && !Thread.currentThread().isInterrupted(); ) {
            LockSupport.parkNanos(left);
        }
    }

    /** Returns why there is no image, or an empty text. */
    private String saveOnceReady() {
        boolean hasRequests = !miss.get(Key.WARM_UP).isEmpty();
        boolean isQuiet = awaitQuiet(hasRequests ? REQUESTS_BEGIN_PERCENT : CHECKPOINT_PERCENT);
        if (Gate.count() == 0 && isTooOld()) {
            return TOO_OLD;
        }
        if (hasRequests) {
            String failure = sendRequests();
            if (!failure.isEmpty()) {
                return failure;
            }
            // The answers have shown that it is ready.
            if (!quiet.await(after(CHECKPOINT_PERCENT)) && quiet.mainAwaitsAnswer()) {
                return "its main thread still waits for a peer; give it more time with -XX:CRaCWarmUpTimeout";
            }
        } else if (!isQuiet) {
            return "it has not gone quiet in time; give it more with -XX:CRaCWarmUpTimeout, or a URL with -XX:CRaCWarmUp";
        }
        String leak = Gate.findLeak();
        return leak != null ? leak : checkpoint();
    }

    private boolean awaitQuiet(int percent) {
        while (true) {
            // A program may only have tried whether a port is free.
            while (Gate.count() == 0) {
                if (isTooOld()) {
                    return false;
                }
                LockSupport.parkNanos(POLL_NANOS);
                began = System.nanoTime();
            }
            boolean isQuiet = quiet.await(after(percent));
            if (Gate.count() > 0) {
                return isQuiet;
            }
        }
    }

    private String sendRequests() {
        Message request = new Message(miss.encoded());
        request.add(Key.WARM_UP_MILLIS, TimeUnit.NANOSECONDS.toMillis(after(REQUESTS_END_PERCENT) - System.nanoTime()));
        int[] ports = Gate.ports();
        for (int i = 0; i < ports.length; i += 2) {
            request.add(Key.HELD_PORT, Protocol.format(Protocol.STAND_IN_FORMAT, ports[i], ports[i + 1]));
        }
        return CacheHelper.warmUp(request);
    }

    private String checkpoint() {
        Thread watchdog = start("CRaC Cache Timeout", new Runnable() {
            @Override
            public void run() {
                sleepUntil(after(100));
                if (!Thread.currentThread().isInterrupted() && !Epoch.isCopy()) {
                    Gate.open();
                }
            }
        });
        Gate.keepClosed();
        Message request = new Message();
        request.add(Key.KEEP_RUNNING, true);
        request.add(Key.ROOT, miss.get(Key.ROOT));
        Attempt attempt = new Attempt(request, new Client(Client.NONE, true));
        try {
            Checkpointer.run(attempt);
        } finally {
            watchdog.interrupt();
        }
        if (!attempt.obstacles().isEmpty()) {
            return Failures.inOneLine(attempt.obstacles());
        }
        if (!attempt.isRestored() && !attempt.restoreFailures().isEmpty()) {
            return "its callbacks have failed after the checkpoint: " + Failures.inOneLine(attempt.restoreFailures());
        }
        return attempt.isRestored() || Gate.wasShutForDump() ? "" : "its clients could not wait any longer; -XX:CRaCWarmUpTimeout gives more time";
    }

    private void conclude(String objection) {
        Gate.open();
        try {
            if (!objection.isEmpty()) {
                miss.add(Key.OBJECTION, objection);
            }
            String failure = CacheHelper.runEngine(Protocol.COMMAND_CACHE_COMMIT, miss);
            CacheHelper.unlock();
            report(objection.isEmpty() ? failure : objection);
            for (long deadline = System.nanoTime() + REOPEN_NANOS; Gate.hasClosed() && System.nanoTime() - deadline < 0; ) {
                LockSupport.parkNanos(POLL_NANOS);
            }
        } finally {
            Gate.finish(false);
        }
    }

    private void report(String obstacle) {
        String cause = miss.get(Key.MISS).isEmpty() ? "" : ", since " + miss.get(Key.MISS);
        String outcome = obstacle.isEmpty() ? "The next start has an image." : "It leaves no image: " + obstacle + ".";
        Failures.tellUser(("CRaCCache: this is a normal start" + cause + ". " + outcome).replace('\n', ' '));
    }
}
