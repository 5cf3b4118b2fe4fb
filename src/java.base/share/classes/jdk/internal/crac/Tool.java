// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

import jdk.internal.crac.fd.Owners;
import jdk.internal.perf.Perf;

/**
 * A program under {@code jcrac build --tool}. Its checkpoint is taken where it would exit, and each copy
 * runs its main method afresh. That happens on the thread that was exiting, which may hold the tool's locks.
 */
public final class Tool {
    private static volatile Tool current;

    private final Class<?> mainClass;
    private final StandardStreams streams = new StandardStreams();
    private final AtomicBoolean saving = new AtomicBoolean();
    private int runs;
    private long coldNanos;

    private Tool(Class<?> mainClass) {
        this.mainClass = mainClass;
    }

    /** The launcher has found the main class. */
    public static void launching(Class<?> mainClass) {
        if (Owners.ENABLED && CracVM.toolRuns() > 0) {
            current = new Tool(mainClass);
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
        Tool tool = warmingUp();
        if (tool != null) {
            try {
                tool.afterRun(status);
            } catch (ReflectiveOperationException | InterruptedException | UnsupportedOperationException e) {
                current = null;
                e.printStackTrace();
                System.exit(1);
            }
        }
    }

    static void describe(Message fields) {
        Tool tool = current;
        if (tool != null) {
            fields.add(Key.TOOL, tool.mainClass.getName());
        }
    }

    private void afterRun(int status) throws ReflectiveOperationException, InterruptedException {
        if (runs == 0) {
            coldNanos = Perf.getPerf().highResCounter();
            if (status != 0) {
                System.err.println("Warning: the tool has ended with status " + status + ", so it may be only partly warm");
            }
        }
        RestoreCommand.prepare();
        MainMethod main = new MainMethod(mainClass);
        // A copy finds the reflective call ready.
        MainMethod.warmUp();
        while (++runs < CracVM.toolRuns()) {
            run(main, firstRunArguments(), ready());
        }
        if (saving.getAndSet(true)) {
            // As a second exit does.
            while (true) {
                LockSupport.park();
            }
        }

        List<Thread> old = ready();
        Message request = new Message();
        request.add(Key.METRICS, Protocol.COLD_RUN_METRIC + "=" + TimeUnit.NANOSECONDS.toMillis(coldNanos));
        Attempt attempt = new Attempt(request, new Client(Client.NONE));
        RestoreCommand command = Checkpointer.run(attempt);
        current = null;
        if (!attempt.obstacles().isEmpty()) {
            System.err.print(Client.report(attempt));
            System.exit(1);
        } else if (command != null) {
            Failures.endFailedCopy(attempt, 0);
            RestoreCommand.processAccess().endAfterMain(command.hasMain() ? finish(0, old) : run(main, command.arguments(), old));
        }
    }

    /** Returns the threads that are left over from earlier runs. */
    private List<Thread> ready() {
        streams.renew();
        Thread thread = Thread.currentThread();
        thread.setName("main");
        thread.setContextClassLoader(ClassLoader.getSystemClassLoader());
        Thread.interrupted();
        return KeepAlive.applicationThreads();
    }

    private static int run(MainMethod main, List<String> arguments, List<Thread> old)
            throws ReflectiveOperationException, InterruptedException {
        try {
            main.invoke(arguments);
            return finish(0, old);
        } catch (InvocationTargetException e) {
            Thread.currentThread().getUncaughtExceptionHandler().uncaughtException(Thread.currentThread(), e.getCause());
            return finish(1, old);
        }
    }

    /** Waits as the launcher does, for the threads of this run. */
    private static int finish(int status, List<Thread> old) throws InterruptedException {
        while (true) {
            List<Thread> running = KeepAlive.applicationThreads();
            running.removeAll(old);
            running.remove(Thread.currentThread());
            if (running.isEmpty()) {
                return status;
            }
            Thread.interrupted();
            running.getFirst().join();
        }
    }

    private static List<String> firstRunArguments() {
        List<String> arguments = new ArrayList<>();
        for (String next; (next = firstRunArgument(arguments.size())) != null; ) {
            arguments.add(next);
        }
        return arguments;
    }

    /** Null after the last. */
    private static native String firstRunArgument(int index);
}
