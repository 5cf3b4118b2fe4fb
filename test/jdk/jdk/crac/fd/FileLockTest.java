// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary A copy has the file locks of its image, or is refused at once
 * @library /test/lib
 * @run driver FileLockTest
 */

import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class FileLockTest {
    public static void main(String[] args) throws Exception {
        Files.writeString(Path.of("data"), "content");
        for (String action : new String[] { "unchanged", "reopen", "ignore", "append" }) {
            // Mapping the file at a restore opens and closes it, which ends a POSIX lock.
            Filer.checkpoint(under(action), "open data rw", "map data r", "lock data");
            exclusive();
        }
        Filer.checkpoint(Launch.checkpointTo("image"), "open-appending data", "lock data");
        exclusive();
        shared();
        secondGeneration();
    }

    static Launch under(String action) throws Exception {
        return Launch.checkpointTo("image").options(Fixtures.policy("policy", "type: file\naction: " + action));
    }

    static boolean isFree(long position) throws Exception {
        try (FileChannel channel = FileChannel.open(Path.of("data"), StandardOpenOption.WRITE)) {
            return channel.tryLock(position, 1, false) != null;
        }
    }

    static void exclusive() throws Exception {
        try (Jvm copy = Launch.restoreFrom("image").start()) {
            Check.equal("done", copy.askAtOnce("mkdir ."));
            Check.that(!isFree(0) && !isFree(1L << 40), "the copy has the whole file");
            Filer.assertRefused("image", "data is locked by another process");
            Filer.tell(copy, "close data");
            Check.that(isFree(0), "closing the file releases the lock");
        }
        try (FileChannel channel = FileChannel.open(Path.of("data"), StandardOpenOption.WRITE); FileLock _ = channel.lock();
             Jvm normal = Launch.restoreFrom("image").options("-XX:+CRaCIgnoreRestoreIfUnavailable").main(Filer.class).start()) {
            normal.await(Console.READY);
            Check.contains(normal.output(), "starting normally", "is locked");
        }
    }

    static void shared() throws Exception {
        Filer.checkpoint(under("ignore"), "open data r", "lock data shared");
        try (Jvm copy = Launch.restoreFrom("image").start()) {
            copy.awaitRestore();
            Filer.inCopy("image");
            Check.that(!isFree(0) && isFree(1), "the copy has the first byte, and no more");
        }
    }

    static void secondGeneration() throws Exception {
        Filer.checkpoint(under("unchanged"), "open data rw", "lock data");
        try (Jvm copy = Launch.replacing("image").start()) {
            Filer.tell(copy, "write data more");
            copy.checkpoint();
        }
        exclusive();
    }
}
