// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;

import jdk.internal.reflect.MethodAccessor;

/**
 * The method of {@code jcrac build --method}. A tool's launcher calls it by reflection, in a class loader that it has
 * made. Each run calls it again, with the same objects but for the arguments, and so finds its classes loaded.
 */
final class ToolMethod implements MethodAccessor {
    private final Tool tool;
    private final MethodAccessor accessor;
    private final int argumentsAt;

    private Object receiver;
    private Object[] parameters;
    private ClassLoader contextLoader;

    private ToolMethod(Tool tool, MethodAccessor accessor, int argumentsAt) {
        this.tool = tool;
        this.accessor = accessor;
        this.argumentsAt = argumentsAt;
    }

    /** Returns the accessor itself unless the method has that name and takes arguments. */
    static MethodAccessor watch(Tool tool, String name, Method method, MethodAccessor accessor) {
        int argumentsAt = Arrays.asList(method.getParameterTypes()).indexOf(String[].class);
        boolean isNamed = name.equals(method.getDeclaringClass().getName() + "." + method.getName());
        // Only the launcher knows what another kind of result means.
        boolean isUnderstood = List.of(void.class, int.class, Integer.class).contains(method.getReturnType());
        return isNamed && isUnderstood && argumentsAt >= 0 ? new ToolMethod(tool, accessor, argumentsAt) : accessor;
    }

    @Override
    public Object invoke(Object object, Object[] args) throws InvocationTargetException {
        if (parameters == null && args != null && args.length > argumentsAt && args[argumentsAt] instanceof String[] words) {
            receiver = object;
            parameters = args.clone();
            parameters[argumentsAt] = null;
            contextLoader = Thread.currentThread().getContextClassLoader();
            tool.entering(this, Arrays.asList(words));
        }
        return accessor.invoke(object, args);
    }

    @Override
    public Object invoke(Object object, Object[] args, Class<?> caller) throws InvocationTargetException {
        return invoke(object, args);
    }

    /** A result that is a number is the exit status. The threads that it starts are no daemons. */
    void call(List<String> arguments) throws InvocationTargetException {
        Object[] args = parameters.clone();
        args[argumentsAt] = arguments.toArray(new String[0]);
        Thread.currentThread().setContextClassLoader(contextLoader);
        boolean daemon = RestoreCommand.processAccess().passOnDaemon(false);
        try {
            if (accessor.invoke(receiver, args) instanceof Integer status) {
                // As a launcher does with it.
                System.exit(status);
            }
        } finally {
            RestoreCommand.processAccess().passOnDaemon(daemon);
        }
    }
}
