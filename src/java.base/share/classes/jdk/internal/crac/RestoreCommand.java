// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import jdk.internal.crac.files.TemporaryFiles;
import jdk.internal.misc.MethodFinder;

/** What the command that restored this JVM asks of the class library. The VM has applied the rest. */
public final class RestoreCommand {
    private static final List<String> NEEDED_CLASSES = List.of(
        "java.lang.RestoredProcess",
        "jdk.internal.crac.Epoch$Derived",
        "jdk.internal.crac.FixedRate",
        "jdk.internal.crac.Message",
        "jdk.internal.crac.Outcome",
        "jdk.internal.crac.RestoredSettings",
        "jdk.internal.crac.random.CopyEntropy",
        "jdk.internal.crac.random.CopyRandom",
        "jdk.internal.crac.random.Lineage");

    private static volatile Runnable processChange;
    private static volatile long startMillis = -1;
    private static volatile long startNanos;

    private final Message message;

    RestoreCommand(Message message) {
        this.message = message;
    }

    /** Initializes, before the image is taken, the classes that a restore needs. */
    static void prepare() throws ClassNotFoundException {
        for (String name : NEEDED_CLASSES) {
            Class.forName(name);
        }
    }

    /** Names the code that updates {@code java.lang}, which is private to that package. */
    public static void onProcessChange(Runnable update) {
        processChange = update;
    }

    /** When the latest restore command began, in milliseconds since 1970, or -1. */
    public static long startTime() {
        return startMillis;
    }

    /** Milliseconds since the latest restore command began, or -1. */
    public static long uptime() {
        return startMillis == -1 ? -1 : (System.nanoTime() - startNanos) / 1_000_000;
    }

    void apply(Attempt attempt) {
        processChange.run();
        for (String refusal : message.all(Key.REFUSAL)) {
            attempt.fail(new IllegalArgumentException(refusal));
        }
        startNanos = Long.parseLong(message.get(Key.BEGAN_NANOS));
        startMillis = Long.parseLong(message.get(Key.BEGAN_MILLIS));
        TemporaryFiles.spare(message.all(Key.SPARE));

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
            if (!property.getValue().equals(System.setProperty(property.getKey(), property.getValue()))) {
                changed.put(property.getKey(), property.getValue());
            }
        }
        RestoredSettings.apply(changed, given.containsKey("user.timezone"), !message.get(Key.NEW_ZONE).isEmpty());
    }

    /** Why descriptors could not be opened again, by their numbers. */
    Map<Integer, String> reopenFailures() {
        Map<Integer, String> failures = new HashMap<>();
        for (String failure : message.all(Key.REOPEN_FAILURE)) {
            int space = failure.indexOf(' ');
            failures.put(Integer.valueOf(failure.substring(0, space)), failure.substring(space + 1));
        }
        return failures;
    }

    /** Starts the tools that the command asks for, and then runs its main class if it has one. */
    void runMain(Attempt attempt) {
        try {
            for (String command : message.all(Key.COMMAND)) {
                CracVM.execute(command);
            }
            for (String options : message.all(Key.RECORDING)) {
                // The flag has key=value,... where the command has key="value" ...
                CracVM.execute("JFR.start " + options.replaceAll("=([^,]*),?", "=\"$1\" "));
            }
            String mainClass = message.get(Key.RUN_CLASS);
            if (!mainClass.isEmpty()) {
                invokeMain(Class.forName(mainClass, true, ClassLoader.getSystemClassLoader()), message.all(Key.ARG));
            }
        } catch (InvocationTargetException e) {
            attempt.fail(e.getCause());
        } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
            attempt.fail(e);
        }
    }

    private static void invokeMain(Class<?> mainClass, List<String> args) throws ReflectiveOperationException {
        Method main = MethodFinder.findMainMethod(mainClass);
        if (main == null) {
            throw new NoSuchMethodException(mainClass.getName() + " has no main method");
        }
        main.setAccessible(true);
        Object receiver = null;
        if (!Modifier.isStatic(main.getModifiers())) {
            Constructor<?> constructor = mainClass.getDeclaredConstructor();
            constructor.setAccessible(true);
            receiver = constructor.newInstance();
        }
        if (main.getParameterCount() == 0) {
            main.invoke(receiver);
        } else {
            main.invoke(receiver, (Object) args.toArray(new String[0]));
        }
    }
}
