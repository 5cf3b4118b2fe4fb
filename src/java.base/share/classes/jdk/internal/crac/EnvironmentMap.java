// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;

import jdk.internal.crac.fd.Owners;
import jdk.internal.crac.inputs.Variables;

/**
 * The process's environment. Applications keep the map of {@code System.getenv()}, so it is a view: an image
 * has none of its content, and a copy reads its own. There is one instance.
 *
 * @param <K> the type of the names
 * @param <V> the type of the values
 */
public abstract class EnvironmentMap<K, V> extends AbstractMap<K, V> {
    private static final ReentrantLock LOCK = new ReentrantLock();
    private static volatile EnvironmentMap<?, ?> instance;

    // Some libraries reach this map by reflection. What they put in holds in a copy too.
    private final Map<K, V> added = new HashMap<>();

    private volatile Map<K, V> content;

    /** Reads the C library's variables. */
    protected abstract Map<K, V> read();

    /** Returns this, after it has read them for the first time. */
    public final Map<K, V> load() {
        content();
        return this;
    }

    private Map<K, V> content() {
        Map<K, V> known = content;
        if (known != null) {
            return known;
        }
        LOCK.lock();
        try {
            if (content == null) {
                instance = this;
                Map<K, V> variables = read();
                variables.putAll(added);
                content = variables;
            }
            return content;
        } finally {
            LOCK.unlock();
        }
    }

    /** Forgets the content, and holds back the threads that want it, until {@link #thaw}. */
    static void freeze() {
        LOCK.lock();
        if (instance != null && instance.content != null) {
            instance.added.keySet().retainAll(instance.content.keySet());
            instance.content = null;
        }
    }

    static void thaw() {
        LOCK.unlock();
    }

    @Override
    public V get(Object name) {
        noteAsked(name);
        return content().get(name);
    }

    @Override
    public V put(K name, V value) {
        LOCK.lock();
        try {
            added.put(name, value);
            return content().put(name, value);
        } finally {
            LOCK.unlock();
        }
    }

    @Override
    public boolean containsKey(Object name) {
        noteAsked(name);
        return content().containsKey(name);
    }

    private static void noteAsked(Object name) {
        if (Owners.ENABLED) {
            Variables.asked(String.valueOf(name));
        }
    }

    @Override
    public Set<Entry<K, V>> entrySet() {
        return new AbstractSet<>() {
            @Override
            public Iterator<Entry<K, V>> iterator() {
                Iterator<Entry<K, V>> entries = content().entrySet().iterator();
                String walker = Owners.ENABLED ? Variables.walking() : null;
                return walker == null ? entries : new Walk<>(entries, walker);
            }

            // The entries that ProcessEnvironment asks with have no equals(), which AbstractSet would call.
            @Override
            public boolean contains(Object other) {
                return other instanceof Entry<?, ?> entry && containsKey(entry.getKey())
                       && content().entrySet().contains(entry);
            }

            @Override
            public boolean remove(Object other) {
                return contains(other) && content().entrySet().remove(other);
            }

            @Override
            public int size() {
                return content().size();
            }
        };
    }

    /** Tells a walk that only looks at the names from one that takes the values. */
    private record Walk<K, V>(Iterator<Entry<K, V>> entries, String walker) implements Iterator<Entry<K, V>> {
        @Override
        public boolean hasNext() {
            return entries.hasNext();
        }

        @Override
        public void remove() {
            entries.remove();
        }

        @Override
        @SuppressWarnings("serial") // The environment's own entries cannot be serialized either.
        public Entry<K, V> next() {
            return new SimpleImmutableEntry<>(entries.next()) {
                @Override
                public V getValue() {
                    Variables.copied(getKey().toString(), walker);
                    return super.getValue();
                }
            };
        }
    }
}
