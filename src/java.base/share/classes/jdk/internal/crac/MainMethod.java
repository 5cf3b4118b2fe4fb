// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

import jdk.internal.misc.MethodFinder;

/** Calls a class's main method as the launcher would. */
final class MainMethod {
    private final Class<?> mainClass;
    private final Method method;
    private final Constructor<?> constructor;

    MainMethod(Class<?> mainClass) throws NoSuchMethodException {
        this.mainClass = mainClass;
        method = MethodFinder.findMainMethod(mainClass);
        if (method == null) {
            throw new NoSuchMethodException(mainClass.getName() + " has no main method");
        }
        constructor = Modifier.isStatic(method.getModifiers()) ? null : mainClass.getDeclaredConstructor();
    }

    /** Links what such a call needs, so that no copy has to. */
    static void warmUp() throws ReflectiveOperationException {
        new MainMethod(Idle.class).invoke(List.of());
    }

    /** What a tool's main has thrown, with stack traces that end there, as those of a normal run do. */
    static Throwable thrownBy(InvocationTargetException call) {
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Throwable each = call.getCause(); each != null && seen.add(each); each = each.getCause()) {
            StackTraceElement[] frames = each.getStackTrace();
            int end = 0;
            while (end < frames.length && !frames[end].getClassName().equals(Tool.class.getName())) {
                end++;
            }
            while (end > 0 && end < frames.length && "java.base".equals(frames[end - 1].getModuleName())) {
                end--;
            }
            each.setStackTrace(Arrays.copyOf(frames, end));
        }
        return call.getCause();
    }

    private static final class Idle {
        public static void main(String[] args) { }
    }

    /** The threads that it starts are no daemons, whichever thread calls this. */
    void invoke(List<String> args) throws InvocationTargetException {
        boolean daemon = RestoreCommand.processAccess().passOnDaemon(false);
        try {
            call(mainClass, constructor, method, args.toArray(new String[0]));
        } catch (Throwable thrown) {
            throw new InvocationTargetException(thrown);
        } finally {
            RestoreCommand.processAccess().passOnDaemon(daemon);
        }
    }

    /** Reflection would spin classes in each copy. The constructor is null for a static method. */
    private static native void call(Class<?> mainClass, Constructor<?> constructor, Method method, String[] args);
}
