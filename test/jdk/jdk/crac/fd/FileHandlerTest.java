// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary A FileHandler needs no rule, and each running copy logs to a file of its own
 * @library /test/lib
 * @run driver FileHandlerTest
 */

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.logging.FileHandler;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class FileHandlerTest {
    public static void main(String[] args) throws Exception {
        Path log = Files.createDirectory(Path.of("logs")).resolve("app.log");
        try (Jvm app = Launch.checkpointTo("image").main(App.class).start()) {
            app.await(Console.READY);
            app.ask("from-original");
            app.checkpoint();
        }
        try (Jvm first = Launch.restoreFrom("image").start()) {
            first.askAtOnce("from-first");
            Filer.inCopy("image", "from-second");
            Check.that(Files.exists(Path.of("logs/app.log.lck")), "the second copy leaves the first one's lock");
            Check.lacks(Filer.quit(first), "Exception");
        }
        Filer.inCopy("image", "from-third");
        Check.contains(Files.readString(log), "from-original", "from-first", "from-third");
        Check.lacks(Files.readString(log), "from-second");
        Check.contains(Files.readString(Path.of("logs/app.log.1")), "from-second");

        Files.move(Path.of("logs"), Path.of("old-logs"));
        try (Jvm copy = Launch.restoreFrom("image").start()) {
            copy.await("FileHandler could not open its file again");
        }
        Files.createDirectory(Path.of("logs"));
        Filer.inCopy("image", "from-fourth");
        Check.contains(Files.readString(log), "from-fourth");
    }

    public static class App {
        public static void main(String[] args) throws Exception {
            FileHandler handler = new FileHandler("logs/app.log");
            handler.setFormatter(new SimpleFormatter());
            Logger logger = Fixtures.hold(Logger.getLogger("app"));
            logger.setUseParentHandlers(false);
            logger.addHandler(handler);
            Console.serve(line -> {
                logger.info(line);
                return "logged";
            });
        }
    }
}
