// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary A stream of events goes on in each copy, and a recording is dumped at the checkpoint as at an exit
 * @library /test/lib
 * @run driver EventStreamTest
 */

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

import jdk.jfr.Event;
import jdk.jfr.Name;
import jdk.jfr.consumer.RecordingFile;
import jdk.jfr.consumer.RecordingStream;
import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class EventStreamTest {
    public static void main(String[] args) throws Exception {
        Path temporary = Files.createDirectory(Path.of("tmp"));
        try (Jvm original = Launch.checkpointTo("image").options("-Djava.io.tmpdir=" + temporary.toAbsolutePath(),
                                 "-XX:StartFlightRecording:dumponexit=true,filename=exit.jfr").main(Streaming.class).ready()) {
            Check.equal("original", original.ask("original"));
            original.checkpoint();
        }
        Check.that(RecordingFile.readAllEvents(Path.of("exit.jfr")).stream().anyMatch(e -> e.getEventType().getName().equals("Word")),
                   "the original's event in its dump");
        try (Jvm first = Launch.restoreFrom("image").start(); Jvm second = Launch.restoreFrom("image").start()) {
            Check.equal("first", first.ask("first"));
            Check.equal("second", second.ask("second"));
            Check.equal("again", first.ask("again"));
        }
        Files.move(temporary, Path.of("old"));
        Files.createDirectory(temporary);
        Check.equal("third", Launch.restoreFrom("image").ask("third"));
    }

    @Name("Word")
    static class Word extends Event {
        String text;
    }

    static class Streaming {
        public static void main(String[] args) throws Exception {
            BlockingQueue<String> streamed = new LinkedBlockingQueue<>();
            RecordingStream stream = new RecordingStream();
            stream.onEvent("Word", event -> streamed.add(event.getString("text")));
            stream.startAsync();
            Console.serve(command -> {
                Word word = new Word();
                word.text = command;
                word.commit();
                return streamed.take();
            });
        }
    }
}
