// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary A recording goes on after a refused checkpoint and in every copy, each with files of its own
 * @library /test/lib
 * @requires vm.hasJFR
 * @run driver FlightRecorderTest
 */

import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Name;
import jdk.jfr.consumer.RecordingFile;
import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class FlightRecorderTest {
    public static void main(String[] args) throws Exception {
        Path original;
        try (Jvm jvm = Launch.checkpointTo("image")
                .options("-XX:StartFlightRecording:jdk.CPUTimeSample#enabled=true",
                         "-XX:FlightRecorderOptions:repository=" + Path.of("repositories").toAbsolutePath())
                .main(App.class).start()) {
            jvm.await(Console.READY);
            jvm.ask("mark started");
            jvm.ask("open");
            Check.lacks(jvm.refusedCheckpoint(), ".jfr");
            jvm.ask("close");
            jvm.ask("mark refused");
            original = Path.of(jvm.ask("repository"));
            jvm.checkpoint();
        }

        try (Jvm first = Launch.restoreFrom("image").start(); Jvm second = Launch.restoreFrom("image").start()) {
            first.ask("mark first");
            second.ask("mark second");
            Path repository = Path.of(first.ask("repository"));
            Check.contains(repository.getFileName().toString(), "_" + first.pid());
            Check.equal("[started, refused, first]", first.ask("marks"));
            first.send("quit");
            first.awaitExit(0);
            Check.that(!Files.exists(repository), "that a copy removes its own repository");
            Check.equal("[started, refused, second]", second.ask("marks"));
        }

        // As on another host.
        try (Stream<Path> chunks = Files.list(original)) {
            for (Path chunk : chunks.toList()) {
                Files.delete(chunk);
            }
        }
        Files.delete(original);
        try (Jvm third = Launch.restoreFrom("image").start()) {
            third.ask("mark third");
            Check.equal("[third]", third.ask("marks"));
        }
    }

    @Name("Mark")
    static class Mark extends Event {
        String text;
    }

    public static class App {
        private static FileInputStream obstacle;

        public static void main(String[] args) throws Exception {
            Console.serve(command -> {
                switch (command) {
                    case "open" -> obstacle = new FileInputStream(Files.createFile(Path.of("obstacle")).toFile());
                    case "close" -> obstacle.close();
                    case "repository" -> {
                        return System.getProperty("jdk.jfr.repository");
                    }
                    case "marks" -> {
                        return marks();
                    }
                    default -> {
                        Mark mark = new Mark();
                        mark.text = command.substring("mark ".length());
                        mark.commit();
                    }
                }
                return "done";
            });
        }

        private static List<String> marks() throws IOException {
            Path dump = Files.createTempFile(Path.of("."), "dump", ".jfr");
            FlightRecorder.getFlightRecorder().getRecordings().getFirst().dump(dump);
            return RecordingFile.readAllEvents(dump).stream()
                .filter(event -> event.getEventType().getName().equals("Mark"))
                .map(event -> event.getString("text")).toList();
        }
    }
}
