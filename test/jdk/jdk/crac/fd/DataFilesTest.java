// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary No copy overwrites what another has written: unchanged, append, reopen, mappings and neighbours
 * @library /test/lib
 * @run driver DataFilesTest
 */

import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class DataFilesTest {
    static final int PAST_FIRST_MIB = 3 << 20;

    public static void main(String[] args) throws Exception {
        unchanged();
        series();
        store();
        append();
        reopen();
        ignore();
        writableMapping();
        readOnlyMapping();
    }

    static Launch under(String action) throws Exception {
        return Launch.checkpointTo("image").options(Fixtures.policy("policy", "type: file\nwarn: false\naction: " + action));
    }

    /** Changes one byte, and neither the size nor the time. */
    static void changeQuietly(String name, int offset, int value) throws Exception {
        FileTime time = Files.getLastModifiedTime(Path.of(name));
        try (RandomAccessFile file = new RandomAccessFile(name, "rw")) {
            file.seek(offset);
            file.write(value);
        }
        Files.setLastModifiedTime(Path.of(name), time);
    }

    static void preallocate(String name) throws Exception {
        try (RandomAccessFile file = new RandomAccessFile(name, "rw")) {
            file.setLength(2 * PAST_FIRST_MIB);
        }
    }

    static void unchanged() throws Exception {
        preallocate("data");
        Filer.checkpoint(under("unchanged"), "open data rw", "write data one");
        Check.contains(Jvm.tool(1, "bin/jcrac", "train", "image", "--", "true"), "could change", "data");

        changeQuietly("data", PAST_FIRST_MIB, 1);
        Filer.assertRefused("image", "data has changed");
        changeQuietly("data", PAST_FIRST_MIB, 0);
        // A layer of a container image gives it another inode and time.
        Files.move(Files.copy(Path.of("data"), Path.of("layer")), Path.of("data"),
                   java.nio.file.StandardCopyOption.REPLACE_EXISTING);
        Check.contains(Filer.inCopy("image", "write data -two", "read data"), "one-two");

        Filer.assertRefused("image", "data has changed");
        try (Jvm normal = Launch.restoreFrom("image").options("-XX:+CRaCIgnoreRestoreIfUnavailable").main(Filer.class).start()) {
            normal.await(Console.READY);
            Filer.tell(normal, "open data r");
            Check.equal("one-two", normal.ask("read data"));
            Check.contains(normal.output(), "starting normally", "data has changed");
        }
        Files.delete(Path.of("data"));
        Check.contains(Launch.restoreFrom("image").run(1), "data: No such file");
        Check.contains(Jvm.tool(1, "bin/jcrac", "verify", "image"), "data has been removed");
    }

    static void series() throws Exception {
        Filer.checkpoint(under("unchanged"), "mkdir series", "open series/log.1f rw", "write series/log.1f one");
        Files.writeString(Path.of("series/notes.txt"), "no part of it");
        Filer.inCopy("image");
        for (String next : new String[] { "series/log.20", "series/log.1f-wal" }) {
            Files.writeString(Path.of(next), "two");
            Filer.assertRefused("image", next + " has been created");
            Files.delete(Path.of(next));
        }
    }

    static void store() throws Exception {
        String[] commands = { "mkdir store/index", "save store/index/a one", "open store/write.lock rw", "lock store/write.lock",
                              "open-appending store/messages" };
        Filer.checkpoint(Launch.checkpointTo("store/image").options(
            Fixtures.policy("policy", "type: file\npath: **.lock\naction: unchanged\n---\ntype: file\npath: **/messages\naction: append")), commands);
        Filer.inCopy("store/image", "write store/messages a log may grow");
        Filer.inCopy("store/image", "save store/index/a two");
        Filer.assertRefused("store/image", "index/a has changed");
        Files.delete(Path.of("store/index/a"));
        Filer.assertRefused("store/image", "index/a has been removed");
        Files.writeString(Path.of("store/index/a"), "one");
        Filer.inCopy("store/image", "save store/index/b two");
        Filer.assertRefused("store/image", "index/b has been created");

        Filer.checkpoint(under("reopen"), commands);
        Check.lacks(Filer.inCopy("image", "save store/index/b three"), "Warning");
        Check.contains(Filer.inCopy("image"), "Warning", "index/b has changed");
    }

    static void append() throws Exception {
        Filer.checkpoint(under("append"), "open log rw", "write log a");
        try (Jvm first = Launch.restoreFrom("image").start()) {
            Filer.tell(first, "write log b");
            Check.lacks(Filer.inCopy("image", "write log c"), "Warning");
            Filer.tell(first, "write log d");
        }
        Check.equal("abcd", Files.readString(Path.of("log")));
        Files.delete(Path.of("log"));
        Filer.inCopy("image", "write log e");
        Check.equal("e", Files.readString(Path.of("log")));

        try (Jvm app = Filer.start(under("append"), "open log r")) {
            Check.contains(app.refusedCheckpoint(), "says append, but");
        }
    }

    static void reopen() throws Exception {
        Filer.checkpoint(under("reopen"), "open loose rw", "write loose a");
        Check.lacks(Filer.inCopy("image", "write loose b"), "Warning");
        Check.contains(Filer.inCopy("image", "write loose c"), "Warning", "loose has changed");
        Check.equal("ac", Files.readString(Path.of("loose")));

        Filer.checkpoint(under("reopen"), "open loose rw", "lock loose");
        Filer.inCopy("image", "write loose d");
        Filer.assertRefused("image", "loose has changed");
    }

    static void ignore() throws Exception {
        Filer.checkpoint(under("ignore"), "open kept rw", "write kept a");
        changeQuietly("kept", 0, 'b');
        Check.contains(Filer.inCopy("image", "write kept c"), "Warning", "kept has changed");
        Filer.assertRefused("image", "kept has changed");

        preallocate("read");
        Filer.checkpoint(under("ignore"), "open read r");
        changeQuietly("read", PAST_FIRST_MIB, 1);
        Filer.assertRefused("image", "read has changed");
    }

    static void writableMapping() throws Exception {
        preallocate("queue");
        Filer.checkpoint(Launch.checkpointTo("image"), "open queue rw", "map queue rw", "close queue", "poke queue one");
        Check.contains(Filer.inCopy("image", "peek queue", "poke queue two"), "one");
        Filer.assertRefused("image", "queue has changed");
    }

    static void readOnlyMapping() throws Exception {
        preallocate("table");
        Filer.checkpoint(Launch.checkpointTo("image"), "open table r", "map table r", "close table");
        changeQuietly("table", PAST_FIRST_MIB, 1);
        Filer.assertRefused("image", "table has changed");

        for (String last : new String[] { "read table", "close table" }) {
            Filer.checkpoint(under("reopen"), "open table r", "map table r", last);
            changeQuietly("table", 0, last.charAt(0));
            Files.writeString(Path.of("table"), "longer", StandardOpenOption.APPEND);
            Check.contains(Filer.inCopy("image", "peek table"), "ANSWER: " + last.charAt(0));
        }
        Files.writeString(Path.of("table"), "short");
        Filer.assertRefused("image", "table has become shorter");
    }
}
