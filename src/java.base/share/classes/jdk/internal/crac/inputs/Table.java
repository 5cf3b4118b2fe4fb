// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.inputs;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

import jdk.internal.crac.CracVM;
import jdk.internal.crac.Input;
import jdk.internal.crac.Message;
import jdk.internal.crac.Protocol;

/** Inputs by their names. A JVM may run for ever, so it has a limit. */
final class Table {
    /**
     * @param millis when a file was last read, or 0 if a later change is no sign of an outdated value
     * @param isRelative whether its path was given so
     */
    record Entry(Input kind, String reader, long millis, boolean isRelative) {
        Entry(Input kind, String reader) {
            this(kind, reader, 0, false);
        }

        Entry at(long millis) {
            return new Entry(kind, reader, millis, isRelative);
        }
    }

    private final ConcurrentHashMap<String, Entry> entries = new ConcurrentHashMap<>();
    // What CRaCMayChange names, from the time at which there was no room for it.
    private volatile List<String> spared;
    private volatile String readerBeyondLimit;

    Entry get(String name) {
        return entries.get(name);
    }

    void put(String name, Entry entry) {
        if (spared == null && entries.size() >= Protocol.MAX_INPUTS) {
            spared = CracVM.listFlag("CRaCMayChange");
            entries.keySet().removeIf(this::isSpared);
        }
        if (spared != null && isSpared(name)) {
            return;
        }
        if (entries.size() < Protocol.MAX_INPUTS || entries.containsKey(name)) {
            entries.put(name, entry);
        } else {
            readerBeyondLimit = entry.reader;
        }
    }

    private boolean isSpared(String name) {
        for (String declared : spared) {
            boolean isPrefix = declared.endsWith("*") || declared.endsWith("/");
            String start = isPrefix ? declared.replace("*", "") : declared.concat("/");
            if (name.startsWith(start) || name.startsWith(FileInputs.keyOf(start).concat(start.endsWith("/") ? "/" : ""))) {
                return true;
            }
        }
        return false;
    }

    void remove(String name) {
        entries.remove(name);
    }

    Set<Map.Entry<String, Entry>> all() {
        return entries.entrySet();
    }

    void describeLimit(Message fields) {
        if (readerBeyondLimit != null) {
            Inputs.add(fields, Input.UNRECORDED, "unrecorded", readerBeyondLimit, null);
        }
    }
}
