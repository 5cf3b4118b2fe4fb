// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

import jdk.internal.crac.fd.Owners;
import jdk.internal.crac.inputs.HeldDirectory;
import jdk.internal.crac.inputs.Inputs;
import jdk.internal.crac.inputs.Rereads;
import jdk.internal.perf.Perf;
import jdk.internal.reflect.MethodAccessor;

/**
 * A program under {@code jcrac build --tool}. Its checkpoint is taken where it would exit, and each copy
 * runs its main method afresh. That happens on the thread that was exiting, which may hold the tool's locks.
 */
public final class Tool {
    private static final List<String> OPTION_VARIABLES = List.of("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS");

    private static final long LAST_LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(8);

    private static volatile Tool current;

    private final Class<?> mainClass;
    private final String what;
    private final String methodName = CracVM.startFields().get(Key.METHOD);
    private final List<String> arguments = firstRunArguments();
    private final StandardStreams streams = new StandardStreams();
    private final ToolExit exit = new ToolExit();
    private final AtomicBoolean saving = new AtomicBoolean();
    private volatile ToolSettings settings = new ToolSettings();
    private volatile ToolMethod method;
    private volatile int leadingArguments;
    private volatile Set<String> heldPaths = Set.of();
    /** The file for this copy's report, if it is the one that proves the image. */
    private volatile String proof = "";
    private volatile boolean findsHooks;
    private int runs;
    private long coldNanos;

    private Tool(Class<?> mainClass, String what) {
        this.mainClass = mainClass;
        this.what = what;
    }

    static void begin(Class<?> mainClass, String what) {
        Rereads.begin();
        current = new Tool(mainClass, what);
    }

    /** Runs when a method is first called by reflection. */
    public static MethodAccessor reflecting(Method method, MethodAccessor accessor) {
        Tool tool = warmingUp();
        return tool == null || tool.methodName.isEmpty() ? accessor : ToolMethod.watch(tool, tool.methodName, method, accessor);
    }

    /** Runs when a shutdown hook has been added. */
    public static void addedHook(Thread hook) {
        Tool tool = Owners.ENABLED ? current : null;
        if (tool != null) {
            tool.exit.adding(hook);
        }
    }

    /** Runs before the shutdown hooks, in {@code System.exit}. If it returns, the exit goes on. */
    public static void exiting(int status) {
        if (warmingUp() != null) {
            // The exit does this next, which takes longer than a restore.
            System.getLogger(Runtime.class.getName()).isLoggable(System.Logger.Level.DEBUG);
        }
        ending(status);
    }

    /** The same when {@code main} has returned and its threads have ended. */
    public static void returning() {
        ending(0);
    }

    private static Tool warmingUp() {
        return Owners.ENABLED && !Epoch.isCopy() ? current : null;
    }

    private static void ending(int status) {
        Tool tool = Owners.ENABLED ? current : null;
        try {
            if (tool != null && Epoch.isCopy()) {
                tool.report();
            } else if (tool != null) {
                tool.afterWarmUp(status);
            }
        } catch (ReflectiveOperationException | InterruptedException | IOException e) {
            current = null;
            e.printStackTrace();
            System.exit(1);
        }
    }

    /** The warm-up has reached the method that each run calls. */
    void entering(ToolMethod entered, List<String> words) {
        int leading = arguments.size() - words.size();
        if (method == null && leading >= 0 && arguments.subList(leading, arguments.size()).equals(words)) {
            method = entered;
            leadingArguments = leading;
            settings = new ToolSettings();
        }
    }

    static void describe(Message fields) {
        Tool tool = warmingUp();
        if (tool != null) {
            fields.add(Key.TOOL, tool.what);
            for (String argument : tool.arguments) {
                fields.add(Key.TOOL_ARG, argument);
            }
            for (String held : tool.heldPaths) {
                Inputs.addRemark(fields, Input.DIRECTORY, held);
            }
        }
    }

    private void afterWarmUp(int status) throws ReflectiveOperationException, InterruptedException {
        if (runs == 0) {
            endFirstRun(status);
        }
        RestoreCommand.prepare();
        MainMethod main = new MainMethod(mainClass);
        MainMethod.warmUp();
        while (++runs < CracVM.toolRuns()) {
            run(main, arguments, ready());
        }
        if (saving.getAndSet(true)) {
            // As a second exit does.
            while (true) {
                LockSupport.park();
            }
        }
        Rereads.stop();
        ToolThreads threads = ready();
        exit.setAside();
        heldPaths = HeldDirectory.find(arguments);
        Message request = new Message();
        request.add(Key.METRICS, Protocol.COLD_RUN_METRIC + "=" + TimeUnit.NANOSECONDS.toMillis(coldNanos));
        request.add(Key.KEEP_RUNNING, true);
        Attempt attempt = new Attempt(request, new Client(Client.NONE));
        RestoreCommand command = Checkpointer.run(attempt);
        if (command != null) {
            Failures.endFailedCopy(attempt, 0);
            RestoreCommand.processAccess().endAfterMain(runInCopy(main, command, threads));
        }
        current = null;
        exit.takeBack();
        if (!attempt.obstacles().isEmpty()) {
            System.err.print(Client.report(attempt));
            System.exit(1);
        }
    }

    private void endFirstRun(int status) throws NoSuchMethodException {
        coldNanos = Perf.getPerf().highResCounter();
        Rereads.endRun();
        if (!methodName.isEmpty() && method == null) {
            throw new NoSuchMethodException("The tool has not called " + methodName + " by reflection, with a String[] of its last arguments,"
                                            + " for a result that is an int or void");
        }
        if (status != 0) {
            Failures.tellUser("Warning: the tool has ended with status " + status + ", so it may be only partly warm");
        }
    }

    private ToolThreads ready() {
        streams.renew();
        settings.renew();
        Thread thread = Thread.currentThread();
        thread.setName("main");
        thread.setContextClassLoader(ClassLoader.getSystemClassLoader());
        Thread.interrupted();
        return new ToolThreads();
    }

    private int runInCopy(MainMethod main, RestoreCommand command, ToolThreads threads)
            throws ReflectiveOperationException, InterruptedException {
        if (command.hasMain()) {
            threads.await();
            return 0;
        }
        Message message = command.message();
        List<String> given = command.arguments();
        System.setProperty("sun.java.command", given.isEmpty() ? what : what + " " + String.join(" ", given));
        for (String name : OPTION_VARIABLES) {
            if (System.getenv(name) != null) {
                Failures.tellUser("Picked up " + name + ": " + System.getenv(name));
            }
        }
        if (!message.get(Key.TERMINAL).isEmpty()) {
            ToolSettings.renewConsole();
        }
        proof = message.get(Key.PROOF);
        // Only the build's own proof has none, and finds them.
        findsHooks = message.all(Key.KEPT_HOOK).isEmpty();
        exit.keep(message.all(Key.KEPT_HOOK));
        if (!proof.isEmpty()) {
            Rereads.beginProof();
        }
        return run(main, given, threads);
    }

    private int run(MainMethod main, List<String> words, ToolThreads threads) throws ReflectiveOperationException, InterruptedException {
        int status = 0;
        try {
            if (method != null) {
                method.call(words.subList(Math.min(leadingArguments, words.size()), words.size()));
            } else {
                main.invoke(words);
            }
        } catch (InvocationTargetException e) {
            Thread.currentThread().getUncaughtExceptionHandler().uncaughtException(Thread.currentThread(), MainMethod.thrownBy(e));
            status = 1;
        }
        threads.await();
        return status;
    }

    private synchronized void report() throws IOException {
        String file = proof;
        proof = "";
        if (file.isEmpty()) {
            return;
        }
        Rereads.stop();
        Set<String> adders = findsHooks ? exit.addedOnce() : Set.of();
        exit.keep(adders);
        Message end = new Message();
        for (String adder : adders) {
            end.add(Key.KEPT_HOOK, adder);
        }
        end.add(Key.LEADING_ARGS, leadingArguments);
        try (OutputStream out = new FileOutputStream(file, true)) {
            // The training sees the run's last pages, and none of those that the search touches.
            LockSupport.parkNanos(LAST_LOOK_NANOS);
            out.write(end.encoded());
            LockSupport.parkNanos(LAST_LOOK_NANOS);
            Message rereads = new Message();
            Rereads.report(rereads);
            for (String held : heldPaths.isEmpty() ? heldPaths : HeldDirectory.find(List.of())) {
                rereads.add(Key.REREAD, Input.DIRECTORY.ordinal() + " " + held);
            }
            out.write(rereads.encoded());
        }
    }

    private static List<String> firstRunArguments() {
        List<String> all = new ArrayList<>();
        for (String next; (next = firstRunArgument(all.size())) != null; ) {
            all.add(next);
        }
        return all;
    }

    /** Null after the last. */
    private static native String firstRunArgument(int index);
}
