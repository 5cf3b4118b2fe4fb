// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary Each copy gets its own instance of the deleted files that are open or mapped
 * @library /test/lib
 * @run driver DeletedFilesTest
 */

import java.nio.file.Files;
import java.nio.file.Path;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class DeletedFilesTest {
    public static void main(String[] args) throws Exception {
        Files.createDirectory(Path.of("d"));
        Files.writeString(Path.of("d/large"), "start" + " ".repeat(5 << 20));
        Filer.checkpoint(Launch.checkpointTo("image"),
                         "open d/spill rw", "write d/spill one", "lock d/spill", "delete d/spill",
                         "open d/large rw", "map d/large rw", "delete d/large",
                         "save d/mapped old", "open d/mapped rw", "map d/mapped rw", "close d/mapped", "delete d/mapped");
        try (Jvm first = Launch.restoreFrom("image").start()) {
            use(first, "one", "A");
            // Without the directory, they are in memory.
            Files.delete(Path.of("d"));
            try (Jvm second = Launch.replacing("image").start()) {
                use(second, "one", "B");
                Check.equal("oneA", first.ask("read d/spill"));
                Filer.tell(second, "poke d/mapped old", "poke d/large start");
                second.checkpoint();
            }
        }
        try (Jvm third = Launch.restoreFrom("image").start()) {
            use(third, "oneB", "C");
        }
    }

    static void use(Jvm copy, String spilled, String mark) throws Exception {
        Filer.tell(copy, "write d/spill " + mark, "poke d/mapped " + mark, "poke d/large " + mark);
        Check.equal(spilled + mark, copy.ask("read d/spill"));
        Check.equal(mark + "ld", copy.ask("peek d/mapped"));
        Check.equal(mark + "tart", copy.ask("read d/large"));
    }
}
