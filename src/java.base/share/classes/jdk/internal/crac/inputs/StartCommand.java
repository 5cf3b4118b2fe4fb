// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.inputs;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

import jdk.internal.crac.Input;
import jdk.internal.crac.Message;
import jdk.internal.misc.VM;

/** What the JVM was started with, and the properties that restores have given it since. */
public final class StartCommand {
    private static final String READER = "java";
    static final String[] OPTIONS = Objects.requireNonNullElse(VM.getRuntimeArguments(), new String[0]);
    private static final Map<String, String> GIVEN = new ConcurrentHashMap<>();
    private static final Set<String> TAKEN_AWAY = ConcurrentHashMap.newKeySet();

    static {
        for (String option : OPTIONS) {
            if (option.startsWith("-D")) {
                String[] parts = option.substring("-D".length()).split("=", 2);
                GIVEN.put(parts[0], parts.length == 2 ? parts[1] : "");
            }
        }
    }

    private StartCommand() { }

    /** Notes a property of a restore command. Returns false if it is only repeated, so that the application's own value stays. */
    public static boolean give(String name, String value) {
        return !value.equals(GIVEN.put(name, value));
    }

    /** Removes a property that a restore command lacks, unless the application has set it by itself. */
    public static void takeAway(String name) {
        String value = GIVEN.remove(name);
        if (value != null) {
            System.getProperties().remove(name, value);
            TAKEN_AWAY.add(name);
        }
    }

    /** As a start would find them, before the application sets any. */
    static Map<String, String> properties() {
        Map<String, String> all = new HashMap<>(VM.getSavedProperties());
        all.keySet().removeAll(TAKEN_AWAY);
        all.putAll(GIVEN);
        return all;
    }

    static void describe(Message fields) {
        for (String option : OPTIONS) {
            if (!option.startsWith("-D")) {
                Inputs.add(fields, Input.OPTION, "", READER, option);
            }
        }
        GIVEN.forEach((name, value) -> Inputs.add(fields, Input.OPTION, "", READER, "-D" + name + "=" + value));
        describeArguments(fields);
        Inputs.add(fields, Input.ENCODING, "encoding", READER, VM.getSavedProperty("native.encoding"));
        if (!GIVEN.containsKey("user.language")) {
            Inputs.add(fields, Input.LOCALE, "locale", READER, locale(".display") + " " + locale(".format"));
        }
    }

    // The launcher has joined the words with spaces, of which the path of a jar may have some too.
    private static void describeArguments(Message fields) {
        String command = Objects.requireNonNullElse(VM.getSavedProperty("sun.java.command"), "") + " ";
        String jar = VM.getSavedProperty("java.class.path");
        String main = command.startsWith(jar + " ") ? jar : command.substring(0, command.indexOf(' '));
        Inputs.add(fields, Input.ARGUMENTS, main, main, command.substring(main.length(), command.length() - 1));
    }

    private static String locale(String category) {
        Map<String, String> saved = VM.getSavedProperties();
        String language = saved.getOrDefault("user.language" + category, saved.get("user.language"));
        String country = saved.getOrDefault("user.country" + category, saved.get("user.country"));
        return country == null ? language : language + "_" + country;
    }
}
