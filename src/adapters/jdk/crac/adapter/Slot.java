// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.adapter;

import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;

import jdk.internal.crac.CracVM;
import jdk.internal.misc.Unsafe;

/** A field of an object or a class, or an element of an array. It can be written whether or not it is final. */
record Slot(Object base, long offset, Class<?> type, String name) {
    private static final Unsafe UNSAFE = Unsafe.getUnsafe();

    /** The object is null for a static field. */
    static Slot of(Object object, Field field) {
        String name = field.getDeclaringClass().getName() + "." + field.getName();
        if (Modifier.isStatic(field.getModifiers())) {
            return new Slot(UNSAFE.staticFieldBase(field), UNSAFE.staticFieldOffset(field), field.getType(), name);
        }
        if (object == null) {
            throw new Misfit(name + " is not static");
        }
        return new Slot(object, UNSAFE.objectFieldOffset(field), field.getType(), name);
    }

    static Slot of(Object[] array, int index) {
        long offset = Unsafe.ARRAY_OBJECT_BASE_OFFSET + (long) Unsafe.ARRAY_OBJECT_INDEX_SCALE * index;
        return new Slot(array, offset, array.getClass().componentType(), "an element");
    }

    /** The compilers take the value of a static final field for a constant. */
    static void allowChange(Field field) {
        if (Modifier.isStatic(field.getModifiers()) && Modifier.isFinal(field.getModifiers())) {
            CracVM.unfold(field.getDeclaringClass(), UNSAFE.staticFieldOffset(field));
        }
    }

    /** One of the same type, which nobody reads. */
    Slot standIn() {
        return type.isPrimitive() ? new Slot(new long[1], Unsafe.ARRAY_LONG_BASE_OFFSET, type, name)
                                  : new Slot(new Object[1], Unsafe.ARRAY_OBJECT_BASE_OFFSET, type, name);
    }

    Object read() {
        if (!type.isPrimitive()) {
            return UNSAFE.getReferenceVolatile(base, offset);
        } else if (type == long.class) {
            return UNSAFE.getLongVolatile(base, offset);
        } else if (type == int.class) {
            return UNSAFE.getIntVolatile(base, offset);
        } else if (type == short.class) {
            return UNSAFE.getShortVolatile(base, offset);
        } else if (type == boolean.class) {
            return UNSAFE.getBooleanVolatile(base, offset);
        } else if (type == byte.class) {
            return UNSAFE.getByteVolatile(base, offset);
        } else if (type == char.class) {
            return UNSAFE.getCharVolatile(base, offset);
        } else if (type == float.class) {
            return UNSAFE.getFloatVolatile(base, offset);
        }
        return UNSAFE.getDoubleVolatile(base, offset);
    }

    void check(Object value) {
        boolean fits = value == null ? !type.isPrimitive() : MethodType.methodType(type).wrap().returnType().isInstance(value);
        if (!fits) {
            throw new Misfit(name + " has the type " + type.getName());
        }
    }

    void write(Object value) {
        if (!type.isPrimitive()) {
            UNSAFE.putReferenceVolatile(base, offset, type.cast(value));
        } else if (type == long.class) {
            UNSAFE.putLongVolatile(base, offset, (Long) value);
        } else if (type == int.class) {
            UNSAFE.putIntVolatile(base, offset, (Integer) value);
        } else if (type == short.class) {
            UNSAFE.putShortVolatile(base, offset, (Short) value);
        } else if (type == boolean.class) {
            UNSAFE.putBooleanVolatile(base, offset, (Boolean) value);
        } else if (type == byte.class) {
            UNSAFE.putByteVolatile(base, offset, (Byte) value);
        } else if (type == char.class) {
            UNSAFE.putCharVolatile(base, offset, (Character) value);
        } else if (type == float.class) {
            UNSAFE.putFloatVolatile(base, offset, (Float) value);
        } else {
            UNSAFE.putDoubleVolatile(base, offset, (Double) value);
        }
    }
}
