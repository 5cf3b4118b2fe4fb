// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary A restore applies the time zone, locale and temporary directory that it is given, or says that it cannot
 * @library /test/lib
 * @run driver SettingsTest
 */

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.Locale;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class SettingsTest {
    public static void main(String[] args) throws Exception {
        Files.createDirectory(Path.of("first"));
        Files.createDirectory(Path.of("second"));
        checkpoint(Launch.checkpointTo("image").env("TZ", "Europe/Oslo"));
        String same = "Europe/Oslo en_GB 1.5 first first";
        Check.lacks(expect(restore(), same), "Warning");
        Check.lacks(expect(restore("-Duser.language=en", "-Duser.dir=" + Path.of("").toRealPath()), same), "Warning");
        expect(restore().env("TZ", "Asia/Tokyo"), "Asia/Tokyo en_GB 1.5 first first");
        Check.lacks(expect(restore("-Duser.timezone=America/Lima", "-Duser.language=de", "-Duser.country=AT",
                                   "-Djava.io.tmpdir=second", "-XX:CRaCMayChange=user.language,user.country").env("TZ", "Asia/Tokyo"),
                           "America/Lima de_AT 1,5 second second"), "Warning");
        Check.contains(restore("-Duser.dir=/", "-Dfile.encoding=ISO-8859-1").run(1), "user.dir has another", "file.encoding has another");
        Check.contains(expect(restore("-Duser.dir=/", "-Dfile.encoding=ISO-8859-1", "-XX:CRaCMayChange=*"), same),
                       "-Duser.dir cannot be applied", "-Dfile.encoding cannot be applied");

        checkpoint(Launch.checkpointTo("image").options("-Duser.timezone=Europe/Oslo"));
        Check.contains(expect(restore().env("TZ", "Asia/Tokyo"), same), "TZ cannot be applied");
    }

    static void checkpoint(Launch launch) throws Exception {
        try (Jvm app = launch.options("-Duser.language=en", "-Duser.country=GB", "-Djava.io.tmpdir=first").main(App.class).start()) {
            app.await(Console.READY);
            app.ask("settings");
            app.checkpoint();
        }
    }

    static Launch restore(String... options) {
        return Launch.restoreFrom("image").env("TZ", "Europe/Oslo").options(options);
    }

    static String expect(Launch launch, String settings) throws Exception {
        try (Jvm copy = launch.start()) {
            Check.equal(settings, copy.ask("settings"));
            return copy.output();
        }
    }

    public static class App {
        public static void main(String[] args) throws Exception {
            Console.serve(_ -> String.format("%s %s %.1f %s %s", ZoneId.systemDefault(), Locale.getDefault(), 1.5,
                                             File.createTempFile("old", null).getParent(),
                                             Files.createTempFile("new", null).getParent()));
        }
    }
}
