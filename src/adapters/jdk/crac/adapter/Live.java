// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.adapter;

import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Supplier;

import jdk.internal.module.Modules;

/**
 * An object of a library, or the static fields of a class, or a value that was read from those. What is read is
 * the present value. What is set or renewed is written in each copy.
 */
public final class Live {
    private final Library library;
    private final Object value;
    // Null for the value null.
    private final Class<?> type;

    Live(Library library, Object value) {
        this(library, value, value == null ? null : value.getClass());
    }

    Live(Library library, Object value, Class<?> type) {
        this.library = library;
        this.value = value;
        this.type = type;
    }

    /** The object itself, which may be null. */
    public Object value() {
        return value;
    }

    /** The object as one of the JDK's types. */
    public <T> T as(Class<T> expected) {
        if (value != null && !expected.isInstance(value)) {
            throw new Misfit("it has a " + type.getName() + " in place of a " + expected.getName());
        }
        return expected.cast(value);
    }

    /** The value of a number. */
    public long asLong() {
        return as(Number.class).longValue();
    }

    /** Whether the value is null. */
    public boolean isNull() {
        return type == null;
    }

    /** Whether the value is true. */
    public boolean isTrue() {
        return as(Boolean.class);
    }

    /** Whether the value is the constant of an enum that has this name. */
    public boolean is(String constant) {
        return !isNull() && as(Enum.class).name().equals(constant);
    }

    /** The full name of the object's class. */
    public String className() {
        return type.getName();
    }

    /** Whether the object has a field of that name, as it may in some versions. */
    public boolean has(String field) {
        return find(field) != null;
    }

    /** The value of a field, which may be static or inherited. */
    public Live get(String field) {
        return new Live(library, Slot.of(value, require(field)).read());
    }

    /** The values of the object's own fields. */
    public List<Live> fields() {
        List<Live> values = new ArrayList<>();
        for (Field field : type.getDeclaredFields()) {
            if (!Modifier.isStatic(field.getModifiers())) {
                values.add(new Live(library, Slot.of(value, field).read()));
            }
        }
        return values;
    }

    /** The static fields of the class that is declared for a field. An enum has its constants there. */
    public Live typeOf(String field) {
        return new Live(library, null, require(field).getType());
    }

    /** The elements of an array or a collection, or the values of a map. They must be readable without a lock. */
    public List<Live> elements() {
        List<Live> elements = new ArrayList<>();
        if (value instanceof Object[] array) {
            for (Object element : array) {
                elements.add(new Live(library, element));
            }
            return elements;
        }
        Iterable<?> all = value instanceof Map<?, ?> map ? map.values() : as(Iterable.class);
        for (Object element : all) {
            elements.add(new Live(library, element));
        }
        return elements;
    }

    /** Gives a field this value in each copy, even if it is final. */
    public void set(String field, Object newValue) {
        renew(field, () -> newValue);
    }

    /**
     * Gives a field a value that each copy computes, while its other threads are held. The function is also called
     * before the checkpoint, to try it out.
     */
    public void renew(String field, Supplier<?> newValue) {
        Field found = require(field);
        Slot.allowChange(found);
        library.write(Slot.of(value, found), newValue);
    }

    /** The same for an element of an array of objects. */
    public void renew(int index, Supplier<?> newValue) {
        Object[] array = as(Object[].class);
        library.write(Slot.of(array, Objects.checkIndex(index, array.length)), newValue);
    }

    /** Calls a method now, whatever its access, and returns its result. */
    public Live call(String method, Object... arguments) throws Exception {
        return method(method, arguments).call();
    }

    /** Finds a method now, to be called later. It is the first with that name which takes the arguments. */
    public Callable<Live> method(String name, Object... arguments) {
        Method method = findMethod(type, name, arguments);
        if (method == null) {
            throw new Misfit(className() + " has no method " + name + " that fits");
        }
        return () -> {
            try {
                return new Live(library, method.invoke(value, arguments));
            } catch (InvocationTargetException e) {
                throw e.getCause() instanceof Exception cause ? cause : e;
            }
        };
    }

    private static Method findMethod(Class<?> type, String name, Object[] arguments) {
        if (type == null) {
            return null;
        }
        for (Method method : type.getDeclaredMethods()) {
            if (method.getName().equals(name) && takes(method, arguments)) {
                open(method.getDeclaringClass());
                method.setAccessible(true);
                return method;
            }
        }
        Method inherited = findMethod(type.getSuperclass(), name, arguments);
        for (Class<?> each : type.getInterfaces()) {
            inherited = inherited != null ? inherited : findMethod(each, name, arguments);
        }
        return inherited;
    }

    private static void open(Class<?> type) {
        if (type.getModule().isNamed()) {
            Modules.addOpens(type.getModule(), type.getPackageName(), Live.class.getModule());
        }
    }

    private static boolean takes(Method method, Object[] arguments) {
        MethodType parameters = MethodType.methodType(void.class, method.getParameterTypes()).wrap();
        for (int i = 0; i < arguments.length && i < parameters.parameterCount(); i++) {
            if (arguments[i] != null && !parameters.parameterType(i).isInstance(arguments[i])) {
                return false;
            }
        }
        return arguments.length == parameters.parameterCount();
    }

    private Field require(String name) {
        Field field = find(name);
        if (field == null) {
            throw new Misfit(isNull() ? "it has null in place of an object with the field " + name : className() + " has no field " + name);
        }
        return field;
    }

    private Field find(String name) {
        for (Class<?> each = type; each != null; each = each.getSuperclass()) {
            for (Field field : each.getDeclaredFields()) {
                if (field.getName().equals(name)) {
                    return field;
                }
            }
        }
        return null;
    }
}
