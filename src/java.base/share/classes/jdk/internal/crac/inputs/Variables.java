// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.inputs;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

import jdk.internal.crac.Input;
import jdk.internal.crac.Message;
import jdk.internal.crac.files.Logs;

/** The environment variables that have been read. The engine knows their values. */
public final class Variables {
    // A framework that looks each of its settings up among the properties misses far more than this.
    private static final int NAMES_OF_AN_ASKER = 50;

    private static final Table READ = new Table();
    // Whether each has taken values.
    private static final Map<String, Boolean> WALKERS = new ConcurrentHashMap<>();

    private Variables() { }

    /** Runs when one is looked up, whether it is set or not. */
    public static void asked(String name) {
        Rereads.noteSetting(Input.VARIABLE, name);
        if (Rereads.isRun()) {
            return;
        }
        Differences.readAgain(Input.VARIABLE, name);
        Table.Entry known = READ.get(name);
        if (known == null || known.kind() != Input.VARIABLE) {
            Reader reader = new Reader();
            if (reader.counts()) {
                READ.put(name, new Table.Entry(Input.VARIABLE, reader.name()));
            }
        }
    }

    /** Runs when a walk through all of them begins, and returns who makes it. Null if it does not count. */
    public static String walking() {
        Rereads.noteSetting(Input.ALL_VARIABLES, "");
        Reader reader = new Reader();
        if (!reader.counts()) {
            return null;
        }
        WALKERS.putIfAbsent(reader.name(), false);
        return reader.name();
    }

    /** Runs when that walker takes the value of one. */
    public static void copied(String name, String walker) {
        WALKERS.put(walker, true);
        if (READ.get(name) == null) {
            READ.put(name, new Table.Entry(Input.COPIED_VARIABLE, walker));
        }
    }

    static void describe(Message fields) {
        for (Map.Entry<String, Table.Entry> variable : READ.all()) {
            Inputs.add(fields, variable.getValue().kind(), variable.getKey(), variable.getValue().reader(), null);
        }
        for (String walker : WALKERS.keySet()) {
            Inputs.add(fields, asksForWhatItWants(walker) ? Input.LIKE_VARIABLES : Input.ALL_VARIABLES, walker, walker, null);
        }
        READ.describeLimit(fields);
    }

    /** Whether the library of that class has a copy of the environment. */
    static boolean hasCopy(String reader) {
        for (Map.Entry<String, Boolean> walker : WALKERS.entrySet()) {
            if (walker.getValue() && reader.startsWith(libraryOf(walker.getKey()))) {
                return true;
            }
        }
        return false;
    }

    // The first two words of a class's package.
    private static String libraryOf(String name) {
        int end = name.indexOf('.', name.indexOf('.') + 1);
        return end < 0 ? name : name.substring(0, end + 1);
    }

    /** A library for logs wants only the few settings that start with its name, and asks for some of those. */
    private static boolean asksForWhatItWants(String walker) {
        return Logs.isWriter(walker) || WatchedProperties.missedBy(libraryOf(walker)) >= NAMES_OF_AN_ASKER;
    }
}
