// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.inputs;

import java.util.Collection;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;

import jdk.internal.crac.Epoch;
import jdk.internal.crac.Input;
import jdk.internal.crac.Message;
import jdk.internal.crac.ToolSettings;
import jdk.internal.misc.Unsafe;

/** The map inside the system properties, which notes those that are read. */
@SuppressWarnings("serial") // Properties writes out only its entries.
final class WatchedProperties extends ConcurrentHashMap<Object, Object> {
    private static final Table READ = new Table();
    private static volatile String walker;

    private WatchedProperties(Properties properties) {
        super(properties);
    }

    static void install(Properties properties) {
        Unsafe unsafe = Unsafe.getUnsafe();
        unsafe.putReferenceVolatile(properties, unsafe.objectFieldOffset(Properties.class, "map"), new WatchedProperties(properties));
    }

    // All other ways to ask for one name come here.
    @Override
    public Object get(Object key) {
        if (key instanceof String name) {
            Rereads.noteSetting(Input.PROPERTY, name);
            Differences.readAgain(Input.PROPERTY, name);
            if (!Rereads.isRun() && READ.get(name) == null) {
                note(name);
            }
        }
        return super.get(key);
    }

    private static void note(String name) {
        Reader reader = new Reader();
        // The JDK's own temporary files follow a restore.
        if (reader.counts() && !(name.equals("java.io.tmpdir") && reader.isJdk())) {
            if (Epoch.isCopy()) {
                Unasked.check(name, reader.name());
            }
            READ.put(name, new Table.Entry(Input.PROPERTY, reader.name()));
        }
    }

    @Override
    public Object put(Object key, Object value) {
        if (Rereads.ENABLED) {
            ToolSettings.setting(key, value);
        }
        return super.put(key, value);
    }

    @Override
    public Object remove(Object key) {
        if (Rereads.ENABLED) {
            ToolSettings.setting(key, null);
        }
        return super.remove(key);
    }

    @Override
    public KeySetView<Object, Object> keySet() {
        walking();
        return super.keySet();
    }

    @Override
    public Collection<Object> values() {
        walking();
        return super.values();
    }

    @Override
    public Set<Map.Entry<Object, Object>> entrySet() {
        walking();
        return super.entrySet();
    }

    @Override
    public void forEach(BiConsumer<? super Object, ? super Object> action) {
        walking();
        super.forEach(action);
    }

    // The JDK walks only to show them to a tool.
    private static void walking() {
        Rereads.noteSetting(Input.ALL_PROPERTIES, "");
        if (walker == null) {
            Reader reader = new Reader();
            if (reader.counts() && !reader.isJdk()) {
                walker = reader.name();
            }
        }
    }

    /** How many properties that are not set have been asked for by classes whose names start so. */
    static long missedBy(String library) {
        Map<String, String> values = StartCommand.properties();
        return READ.all().stream().filter(each -> each.getValue().reader().startsWith(library) && !values.containsKey(each.getKey())).count();
    }

    static void describe(Message fields) {
        Map<String, String> values = StartCommand.properties();
        for (Map.Entry<String, Table.Entry> property : READ.all()) {
            Inputs.add(fields, Input.PROPERTY, property.getKey(), property.getValue().reader(), values.remove(property.getKey()));
        }
        if (walker != null) {
            Inputs.add(fields, Input.ALL_PROPERTIES, walker, walker, null);
            values.forEach((name, value) -> Inputs.add(fields, Input.COPIED_PROPERTY, name, walker, value));
        }
        READ.describeLimit(fields);
    }
}
