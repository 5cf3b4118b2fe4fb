// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary A watch service keeps its keys in a copy, and tells that it has missed events
 * @library /test/lib
 * @run driver WatchServiceTest
 */

import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.util.List;
import java.util.Set;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class WatchServiceTest {
    public static void main(String[] args) throws Exception {
        for (String name : List.of("cancelled", "kept", "removed", "later")) {
            Files.createDirectory(Path.of(name));
        }
        Launch.checkpointTo("image").main(Watcher.class).checkpoint();
        Files.delete(Path.of("removed"));
        try (Jvm first = Launch.restoreFrom("image").start(); Jvm second = Launch.restoreFrom("image").start()) {
            for (Jvm copy : List.of(first, second)) {
                Check.equal(Set.of("kept OVERFLOW null true", "removed OVERFLOW null false"), Set.of(copy.ask("take"), copy.ask("take")));
                copy.ask("later");
            }
            for (String directory : List.of("kept", "later")) {
                Files.createFile(Path.of("cancelled", directory));
                Files.createFile(Path.of(directory, "file"));
                Check.equal(directory + " ENTRY_CREATE file true", first.ask("take"));
                Check.equal(directory + " ENTRY_CREATE file true", second.ask("take"));
            }
        }
    }

    static class Watcher {
        public static void main(String[] args) throws Exception {
            WatchService service = FileSystems.getDefault().newWatchService();
            Path.of("cancelled").register(service, StandardWatchEventKinds.ENTRY_CREATE).cancel();
            Path.of("kept").register(service, StandardWatchEventKinds.ENTRY_CREATE);
            Path.of("removed").register(service, StandardWatchEventKinds.ENTRY_CREATE);
            Fixtures.hold(FileSystems.getDefault().newWatchService()).close();
            Console.serve(command -> {
                if (!command.equals("take")) {
                    return Path.of(command).register(service, StandardWatchEventKinds.ENTRY_CREATE);
                }
                WatchKey key = service.take();
                WatchEvent<?> event = key.pollEvents().getFirst();
                return key.watchable() + " " + event.kind() + " " + event.context() + " " + key.reset();
            });
        }
    }
}
