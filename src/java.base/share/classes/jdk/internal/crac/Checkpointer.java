// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;

import jdk.internal.crac.fd.DescriptorPlan;
import jdk.internal.crac.fd.HeldListeners;
import jdk.internal.crac.files.CodeSources;
import jdk.internal.crac.files.TemporaryFiles;
import jdk.internal.crac.inputs.AgeLimit;
import jdk.internal.crac.inputs.DefaultZone;
import jdk.internal.crac.inputs.Differences;
import jdk.internal.crac.inputs.Inputs;
import jdk.internal.crac.random.Draws;

/** Leads a checkpoint and the restore that follows it through their steps. */
public final class Checkpointer {
    // How often the descriptors are accounted for again when a thread opens or
    // closes one between the count and the image.
    private static final int MAX_COUNTS = 5;

    private static final ReentrantLock LOCK = new ReentrantLock(true);
    private static final ParticipantList APPLICATION = new ParticipantList();
    private static final ParticipantList JDK = new ParticipantList();

    private final Attempt attempt;
    private final long beganMillis = System.currentTimeMillis();
    private final int requestEpoch = Epoch.current();
    private final Set<String> listeners = new LinkedHashSet<>();
    private Labels labels;
    private Libraries libraries;
    private DescriptorPlan descriptors;
    private boolean announced;
    private RestoreCommand command;

    private Checkpointer(Attempt attempt) {
        this.attempt = attempt;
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
        Attempt attempt = new Attempt(new Message(), new Client(Client.NONE));
        run(attempt);
        return attempt;
    }

    /** Takes a checkpoint, and answers whoever waits for it. In a copy it returns the restore command, and otherwise null. */
    static RestoreCommand run(Attempt attempt) {
        Checkpointer checkpointer = new Checkpointer(attempt);
        try {
            checkpointer.runIfAllowed();
        } catch (CheckpointFailure | RuntimeException | Error e) {
            attempt.fail(e);
        }
        attempt.client().printFailures(attempt);
        attempt.client().answer(attempt);
        return checkpointer.command;
    }

    private void runIfAllowed() throws CheckpointFailure {
        if (LOCK.isHeldByCurrentThread()) {
            throw new CheckpointFailure("A checkpoint cannot be requested from inside a callback");
        } else if (!hasDirectory() && !attempt.isCallbacksOnly()) {
            throw new CheckpointFailure("This JVM has no image directory: start it with -XX:CRaCCheckpointTo=<dir>");
        }
        labels = new Labels(attempt.request());
        try (KeepAlive _ = KeepAlive.start()) {
            LOCK.lock();
            try {
                runCallbacksAround();
            } finally {
                LOCK.unlock();
            }
            if (command != null) {
                finishRestore();
            }
        }
    }

    private boolean isForCache() {
        return !attempt.request().get(Key.ROOT).isEmpty();
    }

    /** The cache's is for the cache alone, since any later image would hold real traffic. */
    private boolean hasDirectory() {
        return CracVM.isConfigured() && (isForCache() || CracVM.startFields().get(Key.DIRECTORY).isEmpty());
    }

    private void runCallbacksAround() throws CheckpointFailure {
        // A jcmd that waited its turn is in the image, and must not be served by every copy.
        if (requestEpoch != Epoch.current() && attempt.client().connection() != Client.NONE) {
            throw new CheckpointFailure("Another checkpoint was taken while this request waited");
        }
        CracVM.awaitMemory();
        if (!librariesAreLoaded(new Patience())) {
            return;
        }
        if (!attempt.isCallbacksOnly()) {
            // A framework is about to close them.
            listeners.addAll(DescriptorPlan.listeners());
        }
        APPLICATION.beforeCheckpoint(attempt);
        JDK.beforeCheckpoint(attempt);
        try {
            takeCheckpoint();
        } catch (CheckpointFailure | ClassNotFoundException | RuntimeException | Error e) {
            attempt.fail(e);
        } finally {
            HeldListeners.release(attempt.isRestored());
            if (attempt.isRestored()) {
                Gate.endInCopy();
            }
        }
        JDK.afterRestore(attempt);
        if (command != null) {
            command.loadAgents(attempt);
        }
        logPhase("JDK callbacks", "restore");
        Differences.beginCallbacks();
        restoreApplication();
        Differences.endCallbacks();
        logPhase("application callbacks", "restore-finish");
        CracVM.reportReady();
        if (command != null) {
            RestoreCommand.finished(beganMillis);
        }
    }

    /** If the callbacks have ended the application's last thread, the ones that they start for jcmd take its place. */
    private void restoreApplication() {
        ProcessAccess access = RestoreCommand.processAccess();
        boolean takePlace = access != null && attempt.client().isCommand() && KeepAlive.applicationThreads().isEmpty();
        boolean daemon = takePlace && access.passOnDaemon(false);
        try {
            APPLICATION.afterRestore(attempt);
        } finally {
            if (takePlace) {
                access.passOnDaemon(daemon);
            }
        }
    }

    private void finishRestore() {
        boolean isWhole = attempt.restoreFailures().isEmpty();
        command.startTools(attempt);
        Failures.endFailedCopy(attempt, listeners.size());
        command.joinServe();
        // The main class may never return.
        attempt.client().printFailures(attempt);
        if (isWhole && command.hasMain()) {
            command.runMain(attempt);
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
        if (recordsInputs()) {
            DefaultZone.findHolders(!attempt.isClone() && !isHibernating());
        }
        Patience patience = new Patience();
        for (int counts = 1; librariesAreLoaded(patience); ) {
            RestoreCommand.prepare();
            if (attempt.isCallbacksOnly()) {
                Epoch.expectGivenEntropy();
            }
            libraries = new Libraries();
            descriptors = attempt.isCallbacksOnly() ? null : DescriptorPlan.make(attempt);
            if (!attempt.obstacles().isEmpty() && !attempt.isDryRun()) {
                Failures.examineRefusal(attempt);
                return;
            }
            if (isShuttingDown()) {
                throw new CheckpointFailure("The JVM is shutting down, and so would every copy");
            }
            announce();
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
            } else if (descriptors != null) {
                descriptors.holdListeners();
            }
        }
    }

    private boolean isHibernating() {
        return !attempt.request().get(Key.HIBERNATE).isEmpty();
    }

    private boolean recordsInputs() {
        return !attempt.isCallbacksOnly() && !attempt.isDryRun();
    }

    private void announce() {
        attempt.note(descriptors == null ? "" : descriptors.notes());
        if (!announced && !attempt.isDryRun() && !isForCache()) {
            announced = true;
            if (!attempt.client().isCommand()) {
                System.err.print(attempt.notes());
            }
            CracVM.announce();
        }
    }

    private Message askVM(Patience patience) {
        Message fields = new Message();
        List<Claim> claims = new ArrayList<>();
        fields.add(Key.DRY_RUN, attempt.isDryRun());
        fields.add(Key.CALLBACKS, attempt.isCallbacksOnly());
        fields.add(Key.TIMEOUT, attempt.request().get(Key.TIMEOUT));
        fields.add(Key.AUTO_RESUME, attempt.request().get(Key.AUTO_RESUME));
        fields.add(Key.CLONE, attempt.request().get(Key.CLONE));
        fields.add(Key.HIBERNATE, attempt.request().get(Key.HIBERNATE));
        fields.add(Key.KEEP_RUNNING, attempt.request().get(Key.KEEP_RUNNING));
        fields.add(Key.ROOT, attempt.request().get(Key.ROOT));
        fields.add(Key.BEGAN, beganMillis * 1_000_000);
        fields.add(Key.PATIENCE, patience.millisLeft());
        libraries.describe(fields);
        if (descriptors == null) {
            return askVM(claims, fields);
        }
        claims.addAll(descriptors.claims());
        descriptors.describe(fields);
        describeForRestore(fields);
        CodeSources.describe(fields);
        TemporaryFiles.freeze();
        try {
            TemporaryFiles.describe(claims, fields);
            if (recordsInputs()) {
                Inputs.describe(fields, APPLICATION.hasResources());
            }
            return askVM(claims, fields);
        } finally {
            TemporaryFiles.thaw();
        }
    }

    private void describeForRestore(Message fields) {
        listeners.addAll(descriptors.keptListeners());
        for (String listener : listeners) {
            fields.add(Key.LISTENER, listener);
        }
        fields.add(Key.LISTEN, String.join(",", CracVM.listFlag("CRaCListen")));
        if (attempt.isAutomatic() || Failures.endCopy(attempt)) {
            fields.add(Key.DEFAULT_OPTION, "-XX:+CRaCExitOnRestoreFailure");
        }
        fields.add(Key.DEFAULT_OPTION, "-XX:CRaCWorkingDirectory=" + CracVM.flag("CRaCWorkingDirectory"));
        for (String pattern : CracVM.listFlag("CRaCMayChange")) {
            fields.add(Key.DEFAULT_OPTION, Protocol.MAY_CHANGE_OPTION + pattern);
        }
        // A state that expired would take the application's data with it.
        if (!isHibernating()) {
            AgeLimit.describe(fields);
        }
        fields.add(Key.NOTES, attempt.notes());
        labels.describe(fields);
        Tool.describe(fields);
    }

    private Message askVM(List<Claim> claims, Message fields) {
        long[] table = new long[3 * claims.size()];
        int i = 0;
        for (Claim claim : claims) {
            table[i++] = claim.fd();
            table[i++] = claim.inode();
            table[i++] = claim.fate().ordinal();
        }
        Draws.forgetValues();
        EnvironmentMap.freeze();
        try {
            return new Message(CracVM.checkpoint(table, fields.encoded(), attempt.client().connection(), libraries.adapters()));
        } finally {
            EnvironmentMap.thaw();
        }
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
        AgeLimit.inherit();
        if (descriptors != null) {
            descriptors.afterRestore(attempt, command.reopenFailures(), ManagementAgent.moves());
        }
        libraries.afterRestore(attempt);
    }

    private void logPhase(String name, String tracedName) {
        if (attempt.isRestored()) {
            CracVM.logPhase(name);
            if (CracVM.isOn("CRaCTraceStartupTime") || !System.getProperty("jdk.crac.trace-startup-time", "false").equals("false")) {
                System.out.println("STARTUPTIME " + System.nanoTime() + " " + tracedName);
            }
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
