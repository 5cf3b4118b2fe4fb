// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary A dry run lists the obstacles once; neither it nor a refused checkpoint closes anything
 * @library /test/lib
 * @run driver DryRunTest
 */

import java.io.File;
import java.io.FileOutputStream;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class DryRunTest {
    public static void main(String[] args) throws Exception {
        String policy = Fixtures.policy("policy", "type: file\npath: closable\naction: close");
        try (Jvm app = Launch.checkpointTo("image").options(policy).main(App.class).start()) {
            app.await(Console.READY);
            String obstacles = app.jcmd(1, "JDK.checkpoint", "dry_run=true");
            Check.equal(1L, obstacles.lines().filter(line -> line.contains("CheckpointOpenFileException")).count());
            Check.contains(obstacles, "/obstacle");
            Check.contains(obstacles, Fixtures.offeredRules(app.refusedCheckpoint()));
            Check.equal("true", app.ask("open"));

            app.ask("remove the obstacle");
            app.jcmd(0, "JDK.checkpoint", "dry_run=true");
            Check.equal("true", app.ask("open"));
            String[] images = new File("image").list((_, name) -> name.endsWith(".img"));
            Check.that(images == null || images.length == 0, "no image");
        }
    }

    public static class App {
        public static void main(String[] args) throws Exception {
            FileOutputStream closable = new FileOutputStream("closable");
            FileOutputStream obstacle = new FileOutputStream("obstacle");
            Console.serve(command -> {
                if (!command.equals("open")) {
                    obstacle.close();
                }
                return closable.getFD().valid();
            });
        }
    }
}
