// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary Policy files work as people save them, and a mistake gives its file, line and cause
 * @modules jdk.crac
 * @library /test/lib
 * @run driver PolicyFileTest
 */

import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

import jdk.crac.CheckpointException;
import jdk.crac.Core;
import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class PolicyFileTest {
    static final String NAME = "donn\u00e9es #1.txt";
    static final String CLEAN = """
        type: socket
        localPort: *
        action: close
        ---
        type: file
        path: **/donn\u00e9es \\#1.txt
        action: reopen
        """;
    static final int LIMIT = 1 << 20;

    public static void main(String[] args) throws Exception {
        try (Jvm app = Launch.checkpointTo("image").env("LC_ALL", "C.UTF-8").options(Fixtures.policy("policy", ""))
                             .main(App.class).start()) {
            app.await(Console.READY);
            Check.contains(obstacles(app, ""), NAME);
            String expected = obstacles(app, CLEAN);
            Check.lacks(expected, NAME, "PolicyException");

            String padding = "\n".repeat(LIMIT - CLEAN.getBytes(StandardCharsets.UTF_8).length);
            for (String saved : List.of(
                    CLEAN.replace("\n", "\r\n"), CLEAN.replace("\n", "\r"), CLEAN.replace("\n", "\n\n"), CLEAN.strip(),
                    CLEAN.replace(": ", ":\t"), CLEAN.replace(": ", ":"), CLEAN.replace(": ", " :\u00a0"),
                    CLEAN.replace("\n", "  \n\t"), CLEAN.replace("\n", " # why\n"), "\ufeff" + CLEAN,
                    "# Title\n---\n" + CLEAN + "---\n", CLEAN + padding,
                    CLEAN.replace("type: file", "Type: FILE").replace("action: reopen", "ACTION: Reopen"))) {
                Check.equal(expected, obstacles(app, saved));
            }

            Map.of("type: file\naction: reopne", "policy:2: unknown action 'reopne'",
                   "\ntype: file\npath: x", "policy:2: this rule has no 'action'",
                   "type: file\naction: close\ntype: pipe", "policy:3: 'type' appears twice",
                   "type: file\naction: close\nlocalPort: 1", "policy:3: 'localPort: 1': a file rule has no such key",
                   "type: file\npath: \"/x\"\naction: close", "policy:2: values take no quotes",
                   "type: file\npath: /x[\naction: close", "policy:2: 'path: /x[': bad pattern",
                   "type: socket\nlocalPort: 70000\naction: close", "policy:2: 'localPort: 70000': expected *",
                   "type: pipe\naction: reopen", "policy:1: a pipe rule cannot reopen",
                   "type file", "policy:1: expected 'key: value'",
                   CLEAN + padding + "\n", "policy: a policy file may hold at most 1 MiB")
               .forEach((rules, mistake) -> Check.contains(obstacles(app, rules), mistake));

            Files.writeString(Path.of("policy"), CLEAN, StandardCharsets.ISO_8859_1);
            Check.contains(app.ask("checkpoint"), "policy:6: this is not UTF-8");
            Files.delete(Path.of("policy"));
            Check.contains(app.ask("checkpoint"), "policy: cannot read");
        }
    }

    static String obstacles(Jvm app, String rules) {
        try {
            Fixtures.policy("policy", rules);
            return app.ask("checkpoint");
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    public static class App {
        public static void main(String[] args) throws Exception {
            Fixtures.hold(new FileOutputStream(NAME));
            // No rule allows this one, so that one JVM can try every file.
            Fixtures.hold(new FileOutputStream("obstacle"));
            Console.serve(_ -> {
                try {
                    Core.checkpointRestore();
                    return "taken";
                } catch (CheckpointException e) {
                    return Arrays.toString(e.getSuppressed()).replace('\n', ' ');
                }
            });
        }
    }
}
