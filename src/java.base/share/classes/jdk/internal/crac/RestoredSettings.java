// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

import java.io.File;
import java.util.IllformedLocaleException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;

import jdk.internal.misc.VM;
import jdk.internal.util.StaticProperty;

/** Gives effect to the system properties that the JDK reads only once, or says that it cannot. */
public final class RestoredSettings {
    private static final String ZONE = "user.timezone";
    private static final String TEMPORARY = "java.io.tmpdir";
    private static final List<String> LOCALE = List.of("user.language", "user.country", "user.variant", "user.script");

    // Beginnings of names.
    private static final List<String> FROZEN = List.of(
        "user.dir", "user.home", "user.name", "user.region", "user.extensions", "java.home", "java.library.path",
        "file.encoding", "native.encoding", "sun.jnu.encoding", "stdin.encoding", "stdout.encoding", "stderr.encoding",
        "line.separator", "java.locale.", "java.net.preferIPv", "jdk.serialFilter", "java.security.properties",
        "java.system.class.loader", "java.util.concurrent.ForkJoinPool.common.", "jdk.virtualThreadScheduler.");

    private static volatile String temporaryDirectory = StaticProperty.javaIoTmpDir();
    private static boolean zoneWasGiven = VM.getSavedProperty(ZONE) != null;

    private RestoredSettings() { }

    /** Where the JDK creates temporary files. */
    public static String temporaryDirectory() {
        return temporaryDirectory;
    }

    /**
     * Runs in a copy, once the properties are set.
     *
     * @param changed the properties that the restore command gave another value
     * @param namesZone whether it gave the time zone as a property, changed or not
     * @param newZoneVariable whether it gave {@code TZ} another value
     */
    static void apply(Map<String, String> changed, boolean namesZone, boolean newZoneVariable) {
        zoneWasGiven |= namesZone;
        if (newZoneVariable && !namesZone) {
            followZoneVariable();
        }
        boolean movesLocale = false;
        for (Map.Entry<String, String> property : changed.entrySet()) {
            String name = property.getKey();
            movesLocale |= startsWithAny(name, LOCALE);
            if (name.equals(ZONE)) {
                TimeZone.setDefault(null);
            } else if (name.equals(TEMPORARY)) {
                temporaryDirectory = property.getValue();
                if (!new File(temporaryDirectory).isDirectory()) {
                    warn("the directory of -D" + TEMPORARY + "=" + temporaryDirectory + " does not exist");
                }
            } else if (startsWithAny(name, FROZEN)) {
                warn("-D" + name + " cannot be applied at a restore: the property is set, but the JDK keeps the value"
                     + " that it started with. Give it to the JVM that takes the checkpoint");
            }
        }
        if (movesLocale) {
            moveLocale(changed);
        }
    }

    private static boolean startsWithAny(String name, List<String> beginnings) {
        for (String beginning : beginnings) {
            if (name.startsWith(beginning)) {
                return true;
            }
        }
        return false;
    }

    private static void followZoneVariable() {
        // The JDK sets the property when it first looks at the host's zone.
        String found = System.getProperty(ZONE);
        if (zoneWasGiven || found != null && !TimeZone.getDefault().hasSameRules(TimeZone.getTimeZone(found))) {
            warn("TZ cannot be applied, because the JVM was given a time zone of its own. Restore with -D" + ZONE);
        } else if (found != null) {
            System.clearProperty(ZONE);
            TimeZone.setDefault(null);
        }
    }

    private static void moveLocale(Map<String, String> changed) {
        Locale display = moved(Locale.getDefault(Locale.Category.DISPLAY), ".display", changed);
        Locale format = moved(Locale.getDefault(Locale.Category.FORMAT), ".format", changed);
        Locale.setDefault(moved(Locale.getDefault(), "", changed));
        Locale.setDefault(Locale.Category.DISPLAY, display);
        Locale.setDefault(Locale.Category.FORMAT, format);
    }

    private static Locale moved(Locale old, String category, Map<String, String> changed) {
        String[] parts = { old.getLanguage(), old.getCountry(), old.getVariant(), old.getScript() };
        for (int i = 0; i < parts.length; i++) {
            parts[i] = changed.getOrDefault(LOCALE.get(i) + category, changed.getOrDefault(LOCALE.get(i), parts[i]));
        }
        Locale locale = Locale.of(parts[0], parts[1], parts[2]);
        try {
            return parts[3].isEmpty() ? locale : new Locale.Builder().setLocale(locale).setScript(parts[3]).build();
        } catch (IllformedLocaleException e) {
            warn("-Duser.script cannot be applied: " + e.getMessage());
            return locale;
        }
    }

    private static void warn(String text) {
        System.err.println("Warning: " + text);
    }
}
