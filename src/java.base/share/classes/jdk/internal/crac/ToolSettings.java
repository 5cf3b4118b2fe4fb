// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

import java.io.Console;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TimeZone;
import java.util.concurrent.ConcurrentHashMap;

import jdk.internal.crac.inputs.DefaultZone;
import jdk.internal.misc.Unsafe;

/** The JDK's settings as a tool finds them when it begins. Each run gets them back, whatever the last one has set. */
public final class ToolSettings {
    // What a class's initializer sets stays, since no later run initializes that class.
    private static volatile Map<Object, Object> kept;

    private final Properties properties = System.getProperties();
    private final Locale locale = Locale.getDefault();
    private final Locale display = Locale.getDefault(Locale.Category.DISPLAY);
    private final Locale format = Locale.getDefault(Locale.Category.FORMAT);

    ToolSettings() {
        kept = new ConcurrentHashMap<>(properties);
    }

    /** Runs before a system property is set, or removed for a null value. */
    public static void setting(Object name, Object value) {
        Map<Object, Object> all = kept;
        if (all == null || !CracVM.isInitializing()) {
            return;
        }
        if (value != null) {
            all.put(name, value);
        } else {
            all.remove(name);
        }
    }

    void renew() {
        Object zone = properties.get(Protocol.ZONE_PROPERTY);
        if (System.getProperties() != properties) {
            System.setProperties(properties);
        }
        properties.clear();
        properties.putAll(kept);
        renewZone(zone);
        Locale.setDefault(locale);
        Locale.setDefault(Locale.Category.DISPLAY, display);
        Locale.setDefault(Locale.Category.FORMAT, format);
    }

    /** The JDK sets the property when it chooses a zone. That choice follows a restore, and need not be made again. */
    private void renewZone(Object chosen) {
        if (chosen != null && TimeZone.getDefault().getID().equals(chosen) && DefaultZone.isChosenByJdk()) {
            properties.putIfAbsent(Protocol.ZONE_PROPERTY, chosen);
        } else if (!Unsafe.getUnsafe().shouldBeInitialized(TimeZone.class)) {
            TimeZone.setDefault(null);
        }
    }

    /** For a run on a terminal. The warm-up had none. */
    static void renewConsole() throws ReflectiveOperationException {
        if (!Unsafe.getUnsafe().shouldBeInitialized(Console.class)) {
            setStatic(Console.class, "ttyStatus", callStatic(Console.class, "ttyStatus"));
            setStatic(Console.class, "cons", callStatic(Console.class, "instantiateConsole"));
        }
    }

    private static Object callStatic(Class<?> holder, String name) throws ReflectiveOperationException {
        Method method = holder.getDeclaredMethod(name);
        method.setAccessible(true);
        return method.invoke(null);
    }

    private static void setStatic(Class<?> holder, String name, Object value) throws ReflectiveOperationException {
        Field field = holder.getDeclaredField(name);
        field.setAccessible(true);
        field.set(null, value);
    }
}
