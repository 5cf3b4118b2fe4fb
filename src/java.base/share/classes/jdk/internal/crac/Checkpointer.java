// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;

import jdk.internal.crac.fd.DescriptorPlan;
import jdk.internal.crac.files.CodeSources;
import jdk.internal.crac.files.TemporaryFiles;

/** Leads a checkpoint and the restore that follows it through their steps. */
public final class Checkpointer {
    // How often the descriptors are accounted for again when a thread opens or
    // closes one between the count and the image.
    private static final int MAX_COUNTS = 5;

    private static final ReentrantLock LOCK = new ReentrantLock(true);
    private static final ParticipantList APPLICATION = new ParticipantList();
    private static final ParticipantList JDK = new ParticipantList();

    private final Attempt attempt;
    private final long timeoutSeconds;
    private final long beganMillis = System.currentTimeMillis();
    private final int requestEpoch = Epoch.current();
    private DescriptorPlan descriptors;
    private RestoreCommand command;

    private Checkpointer(Attempt attempt, long timeoutSeconds) {
        this.attempt = attempt;
        this.timeoutSeconds = timeoutSeconds;
    }

    /** Registers a part of the JDK. It is held weakly. */
    public static void register(Participant participant) {
        JDK.add(participant);
    }

    /** Registers the root of the application's resources. It is held weakly. */
    public static void registerApplication(Participant participant) {
        APPLICATION.add(participant);
    }

    /** Takes a checkpoint on the calling thread, and returns how it went. */
    public static Attempt checkpointRestore() {
        Attempt attempt = new Attempt(false, CracVM.isCallbacksOnly(), new Client(Client.NONE));
        run(attempt, 0);
        return attempt;
    }

    /** Takes a checkpoint, and answers whoever waits for it. */
    static void run(Attempt attempt, long timeoutSeconds) {
        try {
            runIfAllowed(attempt, timeoutSeconds);
        } catch (RuntimeException | Error e) {
            attempt.fail(e);
        }
        attempt.client().printFailures(attempt);
        attempt.client().answer(attempt);
    }

    private static void runIfAllowed(Attempt attempt, long timeoutSeconds) {
        if (LOCK.isHeldByCurrentThread()) {
            attempt.fail(new CheckpointFailure("A checkpoint cannot be requested from inside a callback"));
        } else if (!CracVM.isConfigured() && !attempt.isCallbacksOnly()) {
            attempt.fail(new CheckpointFailure(
                "This JVM has no image directory: start it with -XX:CRaCCheckpointTo=<dir>"));
        } else {
            new Checkpointer(attempt, timeoutSeconds).run();
        }
    }

    private void run() {
        try (KeepAlive _ = KeepAlive.start()) {
            LOCK.lock();
            try {
                // A jcmd that waited its turn is in the image, and must not be served by every copy.
                if (requestEpoch != Epoch.current() && attempt.client().connection() != Client.NONE) {
                    attempt.fail(new CheckpointFailure("Another checkpoint was taken while this request waited"));
                    return;
                }
                CracVM.awaitMemory();
                if (!librariesAreLoaded(new Patience())) {
                    return;
                }
                APPLICATION.beforeCheckpoint(attempt);
                JDK.beforeCheckpoint(attempt);
                try {
                    takeCheckpoint();
                } catch (CheckpointFailure | ClassNotFoundException | RuntimeException | Error e) {
                    attempt.fail(e);
                }
                JDK.afterRestore(attempt);
                logPhase("JDK callbacks");
                APPLICATION.afterRestore(attempt);
                logPhase("application callbacks");
                CracVM.reportReady();
            } finally {
                LOCK.unlock();
            }
            if (command != null) {
                // The main class may never return.
                attempt.client().printFailures(attempt);
                command.runMain(attempt);
            }
        }
    }

    private boolean librariesAreLoaded(Patience patience) {
        try {
            if (!attempt.isCallbacksOnly()) {
                patience.awaitLibraryLoads();
            }
            return true;
        } catch (CheckpointFailure e) {
            attempt.fail(e);
            return false;
        }
    }

    private void takeCheckpoint() throws ClassNotFoundException, CheckpointFailure {
        Patience patience = new Patience();
        for (int counts = 1; librariesAreLoaded(patience); ) {
            RestoreCommand.prepare();
            if (attempt.isCallbacksOnly()) {
                Epoch.expectGivenEntropy();
            }
            descriptors = attempt.isCallbacksOnly() ? null : DescriptorPlan.make(attempt);
            if (!attempt.obstacles().isEmpty() && !attempt.isDryRun()) {
                if (Boolean.parseBoolean(CracVM.flag("CRaCHeapDumpOnCheckpointException"))) {
                    CracVM.dumpHeap();
                }
                return;
            }
            if (isShuttingDown()) {
                throw new CheckpointFailure("The JVM is shutting down, and so would every copy");
            }
            Message result = askVM(patience);
            if (!result.get(Key.CLIENT).isEmpty()) {
                attempt.client().replace(Integer.parseInt(result.get(Key.CLIENT)));
            }
            // A switch would load a class in each copy.
            Outcome outcome = result.outcome();
            String text = result.get(Key.TEXT);
            if (outcome == Outcome.RESTORED) {
                attempt.taken(true, text);
                resume(result);
                return;
            } else if (outcome == Outcome.DONE) {
                attempt.taken(false, text);
                return;
            } else if (outcome == Outcome.BUSY) {
                patience.pauseFor(text);
            } else if (outcome != Outcome.RACED || counts++ == MAX_COUNTS) {
                throw new CheckpointFailure(text);
            }
        }
    }

    private Message askVM(Patience patience) {
        Message fields = new Message();
        List<Claim> claims = new ArrayList<>();
        fields.add(Key.DRY_RUN, attempt.isDryRun());
        fields.add(Key.CALLBACKS, attempt.isCallbacksOnly());
        fields.add(Key.TIMEOUT, timeoutSeconds);
        fields.add(Key.BEGAN, beganMillis * 1_000_000);
        fields.add(Key.PATIENCE, patience.millisLeft());
        if (descriptors == null) {
            return askVM(claims, fields);
        }
        claims.addAll(descriptors.claims());
        descriptors.describe(fields);
        CodeSources.describe(fields);
        TemporaryFiles.freeze();
        try {
            TemporaryFiles.describe(claims, fields);
            return askVM(claims, fields);
        } finally {
            TemporaryFiles.thaw();
        }
    }

    private Message askVM(List<Claim> claims, Message fields) {
        long[] table = new long[3 * claims.size()];
        int i = 0;
        for (Claim claim : claims) {
            table[i++] = claim.fd();
            table[i++] = claim.inode();
            table[i++] = claim.fate().ordinal();
        }
        return new Message(CracVM.checkpoint(table, fields.encoded(), attempt.client().connection()));
    }

    private static boolean isShuttingDown() {
        try {
            Runtime.getRuntime().removeShutdownHook(Thread.currentThread());
            return false;
        } catch (IllegalStateException e) {
            return true;
        }
    }

    private void resume(Message message) {
        command = new RestoreCommand(message);
        command.apply(attempt);
        if (descriptors != null) {
            descriptors.afterRestore(attempt, command.reopenFailures());
        }
    }

    private void logPhase(String name) {
        if (attempt.isRestored()) {
            CracVM.logPhase(name);
        }
    }

    private static final class ParticipantList extends ResourceList<Participant> {
        @Override
        protected void notifyCheckpoint(Participant participant, Attempt attempt) throws Exception {
            participant.beforeCheckpoint(attempt);
        }

        @Override
        protected void notifyRestore(Participant participant, Attempt attempt) throws Exception {
            participant.afterRestore(attempt);
        }
    }
}
