// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.files;

import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

import jdk.internal.crac.Epoch;
import jdk.internal.misc.VM;

/**
 * Tells a log from a journal, which is appended to in the same way, by the code that opens it.
 *
 * <p>A log that rolls by time remembers the period of the checkpoint, so each copy would replace the archive of
 * that period. In a copy, what is written to an archive with a date in its name is therefore added to it. A log's
 * first roll may be one that no normal start would make: it takes no file from under another copy, and its archive
 * has recent lines whatever its name says.
 */
public final class Logs {
    // Parts of the names of the classes that write logs. A library may be shaded under another package.
    private static final List<String> WRITERS = List.of(
        ".logback.", ".log4j.", ".logmanager.", ".tinylog.", ".juli.", "java.util.logging.", "AccessLog", "RequestLog",
        "RolloverFileOutputStream");
    // It removes an archive only to make way for the next. All others do so to keep the number down.
    private static final String REMOVES_TO_REPLACE = "DailyRollingFileAppender";
    // Two such streams in a row are one.
    private static final List<String> JOINABLE = List.of(".gz", ".bz2", ".xz", ".zst");
    private static final String NOT_JOINABLE = ".zip";
    // The names of an archive and its directory have at least so many. A mere index has fewer.
    private static final int DIGITS_OF_A_DATE = 4;
    // It removes a file whose lines it has put elsewhere.
    private static final String COMPRESSOR = "Compress";

    private static volatile boolean hasAny;

    // Of this copy. The lock of the class guards them.
    private static final Set<File> ROLLED = new HashSet<>();
    private static final Set<File> FIRST_ARCHIVES = new HashSet<>();
    private static int firstRollsToCompress;
    private static int epoch;

    private Logs() { }

    /** Runs when a file has been opened for appending, and returns whether it is a log. */
    public static boolean opening() {
        boolean isLog = isCalledByWriter();
        if (isLog) {
            hasAny = true;
        }
        return isLog;
    }

    static boolean isCalledByWriter() {
        return isWriter(caller());
    }

    /** Whether the class of that name is one that writes logs. */
    public static boolean isWriter(String name) {
        for (String writer : WRITERS) {
            if (name.contains(writer)) {
                return true;
            }
        }
        return false;
    }

    /** The name of the nearest class on the stack that is not in java.base. */
    private static String caller() {
        return VM.isBooted() ? StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).walk(new Search()) : "";
    }

    private static final class Search implements Function<Stream<StackWalker.StackFrame>, String> {
        @Override
        public String apply(Stream<StackWalker.StackFrame> frames) {
            for (Iterator<StackWalker.StackFrame> each = frames.iterator(); each.hasNext(); ) {
                Class<?> type = each.next().getDeclaringClass();
                if (type.getModule() != Object.class.getModule()) {
                    return type.getName();
                }
            }
            return "";
        }
    }

    private static int digitsIn(String names) {
        int digits = 0;
        for (int i = 0; i < names.length(); i++) {
            digits += Character.isDigit(names.charAt(i)) ? 1 : 0;
        }
        return digits;
    }

    private static boolean mayMeetArchive() {
        return Epoch.isCopy() && hasAny;
    }

    private static boolean isArchive(File file) {
        File parent = file.getParentFile();
        int digits = digitsIn(file.getName()) + (parent == null ? 0 : digitsIn(parent.getName()));
        return digits >= DIGITS_OF_A_DATE && file.isFile() && isCalledByWriter();
    }

    /** Runs in place of a renaming. If it returns false, the caller goes on with that. */
    public static boolean roll(Object from, Object to) {
        if (!mayMeetArchive()) {
            return false;
        }
        File log = new File(from.toString()).getAbsoluteFile();
        File archive = new File(to.toString()).getAbsoluteFile();
        // Archives that have both a date and an index are moved up one by one, and the last is replaced on purpose.
        if (digitsIn(archive.getPath()) - digitsIn(log.getPath()) < DIGITS_OF_A_DATE || !isCalledByWriter()) {
            return false;
        } else if (isFirstRoll(log, archive) && Leases.hasWriter(OwnFiles.lead(log.getPath()))) {
            return leaveInPlace(archive);
        } else if (!isArchive(archive)) {
            return false;
        }
        try (InputStream in = new FileInputStream(log); OutputStream out = new FileOutputStream(archive, true)) {
            in.transferTo(out);
        } catch (IOException e) {
            setAside(archive);
            return false;
        }
        return log.delete();
    }

    private static synchronized boolean isFirstRoll(File log, File archive) {
        if (epoch != Epoch.current()) {
            epoch = Epoch.current();
            ROLLED.clear();
        }
        boolean isFirst = ROLLED.add(log);
        if (isFirst) {
            FIRST_ARCHIVES.add(archive);
            firstRollsToCompress++;
        }
        return isFirst;
    }

    // The library may go on to compress the archive.
    private static boolean leaveInPlace(File archive) {
        try {
            return archive.isFile() || archive.createNewFile();
        } catch (IOException e) {
            return false;
        }
    }

    private static synchronized void noteCompressed(File archive) {
        if (firstRollsToCompress > 0) {
            firstRollsToCompress--;
            FIRST_ARCHIVES.add(archive.getAbsoluteFile());
        }
    }

    private static synchronized boolean isFirstArchive(File file) {
        return FIRST_ARCHIVES.contains(file.getAbsoluteFile());
    }

    /** Runs before a file is opened to be written from its start. Returns whether it is to be appended to instead. */
    public static boolean compressing(Object path) {
        if (!mayMeetArchive()) {
            return false;
        }
        String name = path.toString();
        String suffix = name.substring(Math.max(name.lastIndexOf('.'), 0));
        if (!suffix.equals(NOT_JOINABLE) && !JOINABLE.contains(suffix) || !isCalledByWriter()) {
            return false;
        }
        File archive = new File(name);
        noteCompressed(archive);
        if (suffix.equals(NOT_JOINABLE) && isArchive(archive)) {
            setAside(archive);
        }
        return isArchive(archive);
    }

    /** Whether a file is to stay, though it is reported as removed. */
    static boolean spares(Object path) {
        File file = mayMeetArchive() ? new File(path.toString()) : null;
        return file != null && isArchive(file)
            && (caller().endsWith(REMOVES_TO_REPLACE) || isFirstArchive(file) && !caller().contains(COMPRESSOR));
    }

    private static void setAside(File archive) {
        int number = 1;
        while (new File(archive + "." + number).exists()) {
            number++;
        }
        archive.renameTo(new File(archive + "." + number));
    }
}
