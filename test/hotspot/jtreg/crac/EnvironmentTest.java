// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary A thread that is reading the environment survives the variables of a restore command
 * @library /test/lib
 * @run driver EnvironmentTest
 */

import java.util.Iterator;
import java.util.Map;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class EnvironmentTest {
    static final int ADDED = 300;

    public static void main(String[] args) throws Exception {
        try (Jvm jvm = Images.ready(Launch.checkpointTo("image").options("-XX:CRaCMayChange=ADDED_*,KEPT").env("KEPT", "old"), App.class)) {
            jvm.checkpoint();
        }
        Launch restore = Launch.restoreFrom("image");
        for (int i = 0; i < ADDED; i++) {
            restore.env("ADDED_" + i, "new");
        }
        try (Jvm copy = restore.start()) {
            Check.contains(copy.ask("go on"), "KEPT=old");
            Check.equal(Integer.toString(ADDED), copy.ask("count"));
            Check.equal("true", copy.ask("ADDED_0=new"));
            Check.equal("false", copy.ask("ADDED_0=old"));
        }
    }

    static class App {
        public static void main(String[] args) throws Exception {
            Map<String, String> environment = System.getenv();
            Iterator<Map.Entry<String, String>> begun = environment.entrySet().iterator();
            StringBuilder seen = new StringBuilder().append(begun.next());
            Console.serve(command -> {
                if (command.equals("count")) {
                    return environment.keySet().stream().filter(name -> name.startsWith("ADDED_")).count();
                }
                String[] parts = command.split("=");
                if (parts.length == 2) {
                    return environment.entrySet().contains(Map.entry(parts[0], parts[1]));
                }
                begun.forEachRemaining(seen::append);
                return seen;
            });
        }
    }
}
