// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

import java.lang.reflect.InvocationTargetException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

import jdk.internal.crac.files.OwnFiles;
import jdk.internal.crac.inputs.FileInputs;
import jdk.internal.crac.inputs.StartCommand;
import jdk.internal.crac.random.Draws;
import jdk.internal.module.Modules;

/** What the command that restored this JVM asks of the class library. The VM has applied the rest. */
public final class RestoreCommand {
    private static final List<String> NEEDED_CLASSES = List.of(
        "java.lang.RestoredProcess",
        "jdk.internal.crac.Epoch$Derived",
        "jdk.internal.crac.Failures",
        "jdk.internal.crac.FixedRate",
        "jdk.internal.crac.Gate",
        "jdk.internal.crac.ManagementAgent",
        "jdk.internal.crac.Message",
        "jdk.internal.crac.Outcome",
        "jdk.internal.crac.RestoredSettings",
        "jdk.internal.crac.RestoredUser",
        "jdk.internal.crac.Served",
        "jdk.internal.crac.WorkingDirectory",
        "jdk.internal.crac.fd.HeldListeners",
        "jdk.internal.crac.fd.MovedSockets",
        "jdk.internal.crac.files.OwnFiles",
        "jdk.internal.crac.files.Undo",
        "jdk.internal.crac.inputs.AgeLimit",
        "jdk.internal.crac.inputs.Differences",
        "jdk.internal.crac.inputs.FileInputs",
        "jdk.internal.crac.inputs.StartCommand",
        "jdk.internal.crac.inputs.Unasked",
        "jdk.internal.crac.random.CopyEntropy",
        "jdk.internal.crac.random.CopyRandom",
        "jdk.internal.crac.random.Lineage");

    private static final long PAUSE_NANOS = 100_000;

    private static volatile ProcessAccess processAccess;
    private static volatile long startMillis = -1;
    private static volatile long startNanos;
    private static volatile long imageMillis = -1;
    private static volatile long durationNanos = -1;
    private static volatile int appliedEpoch;

    private final Message message;

    RestoreCommand(Message message) {
        this.message = message;
    }

    /** Initializes, before the image is taken, the classes that a restore needs. */
    static void prepare() throws ClassNotFoundException {
        for (String name : NEEDED_CLASSES) {
            Class.forName(name);
        }
        RestoredSizes.prepare();
    }

    /** The first checkpoint has {@code java.lang} call this. */
    public static void setProcessAccess(ProcessAccess access) {
        processAccess = access;
    }

    static ProcessAccess processAccess() {
        return processAccess;
    }

    /** When the latest restore command began, in milliseconds since 1970, or -1. */
    public static long startTime() {
        return startMillis;
    }

    /** Milliseconds since the latest restore command began, or -1. */
    public static long uptime() {
        return startMillis == -1 ? -1 : (System.nanoTime() - startNanos) / 1_000_000;
    }

    /** When the checkpoint of the latest restore's image began, in milliseconds since 1970, or -1. */
    public static long imageTime() {
        return imageMillis;
    }

    /** The nanoseconds from the latest restore command to the end of its callbacks, or -1 before that. */
    public static long duration() {
        return durationNanos;
    }

    static void finished(long checkpointMillis) {
        imageMillis = checkpointMillis;
        durationNanos = System.nanoTime() - startNanos;
    }

    /** Waits until the properties of the latest restore are set. A copy's threads run a moment before that. */
    public static void awaitProperties() {
        while (appliedEpoch != Epoch.current()) {
            LockSupport.parkNanos(PAUSE_NANOS);
        }
    }

    void apply(Attempt attempt) {
        try {
            applyToProcess(attempt);
            applyProperties();
        } finally {
            appliedEpoch = Epoch.current();
        }
    }

    private void applyToProcess(Attempt attempt) {
        Draws.inCopy(!message.get(Key.BUILDING).isEmpty());
        processAccess.refresh();
        OwnFiles.follow();
        if (!message.get(Key.NEW_DIRECTORY).isEmpty()) {
            WorkingDirectory.move(message.get(Key.NEW_DIRECTORY));
        }
        RestoredUser.follow();
        try {
            RestoredSizes.follow(message.get(Key.DIRECT_MEMORY));
        } catch (ReflectiveOperationException e) {
            attempt.fail(e);
        }
        for (String refusal : message.all(Key.REFUSAL)) {
            attempt.fail(new IllegalArgumentException(refusal));
        }
        startNanos = Long.parseLong(message.get(Key.BEGAN_NANOS));
        startMillis = Long.parseLong(message.get(Key.BEGAN_MILLIS));
        if (!message.get(Key.NEW_PROCESS).isEmpty() && message.get(Key.CONTINUES).isEmpty()) {
            FileInputs.compared(System.currentTimeMillis());
        }
    }

    private void applyProperties() {
        for (String name : message.all(Key.UNSET)) {
            StartCommand.takeAway(name);
        }
        Map<String, String> given = new HashMap<>();
        for (String property : message.all(Key.PROPERTY)) {
            int equals = property.indexOf('=');
            if (equals != 0) {
                given.put(equals < 0 ? property : property.substring(0, equals),
                          equals < 0 ? "" : property.substring(equals + 1));
            }
        }
        Map<String, String> changed = new HashMap<>();
        for (Map.Entry<String, String> property : given.entrySet()) {
            String name = property.getKey();
            String value = property.getValue();
            if (StartCommand.give(name, value) && !value.equals(System.setProperty(name, value))) {
                changed.put(name, value);
            }
        }
        RestoredSettings.apply(changed, given.containsKey("user.timezone"), !message.get(Key.NEW_ZONE).isEmpty());
    }

    /** Why descriptors could not be opened again, by their numbers. */
    Map<Integer, String> reopenFailures() {
        Map<Integer, String> failures = new HashMap<>();
        for (String failure : message.all(Key.REOPEN_FAILURE)) {
            String[] words = Protocol.split(failure, Protocol.NUMBERED_FORMAT);
            failures.put(Integer.valueOf(words[0]), words[1]);
        }
        return failures;
    }

    /** A JVM whose agent does not start ends, and so does a copy. */
    void loadAgents(Attempt attempt) {
        for (String agent : message.all(Key.AGENT)) {
            try {
                Modules.loadModule("java.instrument");
                if (!CracVM.loadAgent(agent)) {
                    throw new IllegalStateException("-javaagent:" + agent + " has failed to start");
                }
            } catch (RuntimeException e) {
                attempt.fail(e);
                Failures.exit(attempt);
            }
        }
    }

    /** Starts the JMX agent and the recordings that the command asks for. */
    void startTools(Attempt attempt) {
        try {
            ManagementAgent.follow();
            for (String options : message.all(Key.RECORDING)) {
                // The flag has key=value,... where the command has key="value" ...
                CracVM.execute("JFR.start " + options.replaceAll("=([^,]*),?", "=\"$1\" "));
            }
        } catch (RuntimeException | LinkageError e) {
            attempt.fail(e);
        }
    }

    /** A JVM that was only held keeps its socket to {@code jcrac serve}. */
    void joinServe() {
        if (!message.get(Key.NEW_PROCESS).isEmpty()) {
            Served.join(message.get(Key.SERVE).isEmpty() ? Served.NONE : Integer.parseInt(message.get(Key.SERVE)));
        }
    }

    /** Whether the command names a class that the image does not run. */
    boolean hasMain() {
        return !message.get(Key.RUN_CLASS).isEmpty();
    }

    Message message() {
        return message;
    }

    List<String> arguments() {
        return message.all(Key.ARG);
    }

    void runMain(Attempt attempt) {
        try {
            new MainMethod(Class.forName(message.get(Key.RUN_CLASS), false, ClassLoader.getSystemClassLoader())).invoke(arguments());
        } catch (InvocationTargetException e) {
            attempt.fail(e.getCause());
        } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
            attempt.fail(e);
        }
    }
}
