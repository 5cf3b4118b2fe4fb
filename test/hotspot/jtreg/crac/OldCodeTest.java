// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary A copy never stands in for another version of the application
 * @library /test/lib
 * @run driver OldCodeTest
 */

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.spi.ToolProvider;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class OldCodeTest {
    static final String FALL_BACK = "-XX:+CRaCIgnoreRestoreIfUnavailable";

    public static void main(String[] args) throws Exception {
        build(1, "v1");
        build(2, "v2");
        otherClassPath();
        longClassPath();
        variable();
        link();
        directory();
        wildcard();
        sourceFile();
    }

    static void build(int version, String name) throws Exception {
        Files.writeString(Path.of("App.java"), """
            public class App {
                public static void main(String[] args) throws Exception {
                    if (Boolean.getBoolean("take")) {
                        jdk.crac.Core.checkpointRestore();
                    }
                    System.out.println("version %d");
                }
            }
            """.formatted(version));
        Check.equal(0, ToolProvider.findFirst("javac").orElseThrow().run(System.out, System.err, "-d", name, "App.java"));
        Check.equal(0, ToolProvider.findFirst("jar").orElseThrow()
                                   .run(System.out, System.err, "cfe", name + ".jar", "App", "-C", name, "."));
    }

    static void checkpoint(String... command) throws Exception {
        Launch.checkpointTo("image").options("-Dtake=true", "-XX:CRaCMayChange=take").options(command).run(Jvm.CHECKPOINTED);
    }

    static Launch restore(String... command) {
        return Launch.restoreFrom("image").options(command);
    }

    static void assertRefused(Launch launch, String name) throws Exception {
        String output = launch.run(1);
        Check.contains(output, "cannot restore", name);
        Check.lacks(output, "version 1");
    }

    static void otherClassPath() throws Exception {
        checkpoint("-cp", "v1.jar:v2.jar", "App");
        Check.equal("version 1", restore().run(0));
        Check.equal("version 1", restore("App").run(0));
        Check.equal("version 1", restore("-cp", Path.of("v1.jar").toAbsolutePath() + ":./v2.jar", "App").run(0));
        assertRefused(restore("-cp", "v2.jar", "App"), "v2.jar");
        assertRefused(restore("-cp", "v2.jar:v1.jar"), "v2.jar");
        assertRefused(restore("-cp", "v1.jar"), "v2.jar");
        assertRefused(restore("-Djava.class.path=v1.jar:v2.jar:v2"), "v2");
        Check.contains(restore(FALL_BACK, "-cp", "v2.jar", "App").run(0), "starting normally", "version 2");

        // The same name, from another working directory.
        checkpoint("-jar", "v1.jar");
        Path elsewhere = Files.createDirectory(Path.of("elsewhere"));
        Launch there = Launch.restoreFrom("../image").under("env", "-C", "elsewhere").options("-jar", "v1.jar");
        Files.copy(Path.of("v1.jar"), elsewhere.resolve("v1.jar"));
        Check.equal("version 1", there.run(0));
        Files.write(elsewhere.resolve("v1.jar"), Files.readAllBytes(Path.of("v2.jar")));
        assertRefused(there, "v1.jar");
    }

    // The kernel takes no argument of more than 128 KiB.
    static void longClassPath() throws Exception {
        String rest = (":" + "x".repeat(199)).repeat(800);
        Files.writeString(Path.of("first"), "-cp v1.jar" + rest);
        Files.writeString(Path.of("second"), "-cp v2.jar" + rest);
        checkpoint("@first", "App");
        Check.equal("version 1", restore("@first", "App").run(0));
        assertRefused(restore("@second", "App"), "v2.jar");
        Check.contains(restore(FALL_BACK, "@second", "App").run(0), "starting normally", "version 2");
    }

    static void variable() throws Exception {
        Launch.checkpointTo("image").env("CLASSPATH", "v1.jar").options("-Dtake=true", "-XX:CRaCMayChange=take", "App").run(Jvm.CHECKPOINTED);
        Check.equal("version 1", restore("App").env("CLASSPATH", "v1.jar").run(0));
        assertRefused(restore("App").env("CLASSPATH", "v2.jar"), "v2.jar");

        // A variable that is set for all programs, and that this one has never used.
        Launch.checkpointTo("image").env("CLASSPATH", "v2.jar").options("-Dtake=true", "-jar", "v1.jar").run(Jvm.CHECKPOINTED);
        Check.equal("version 1", restore().env("CLASSPATH", "v2.jar").run(0));
    }

    static void link() throws Exception {
        for (String suffix : new String[] { ".jar", "" }) {
            Path link = Files.createSymbolicLink(Path.of("app" + suffix), Path.of("v1" + suffix));
            checkpoint("-cp", link.toString(), "App");
            Check.equal("version 1", restore().run(0));
            Files.delete(link);
            Files.createSymbolicLink(link, Path.of("v2" + suffix));
            assertRefused(restore(), link + " leads to");
            Check.contains(Jvm.tool(1, "bin/jcrac", "verify", "image"), link + " leads to");
            Check.contains(restore(FALL_BACK, "-cp", link.toString(), "App").run(0), "version 2");
        }
    }

    static void directory() throws Exception {
        build(1, "class files");
        checkpoint("-cp", "class files", "App");
        build(1, "class files");
        Check.equal("version 1", restore().run(0));
        build(2, "class files");
        assertRefused(restore(), "class files/App.class has changed");
    }

    static void wildcard() throws Exception {
        Path lib = Files.createDirectory(Path.of("lib"));
        Files.copy(Path.of("v1.jar"), lib.resolve("a.jar"));
        Files.copy(Path.of("v1.jar"), lib.resolve("b.jar"));
        checkpoint("-cp", "lib/*", "App");
        Check.equal("version 1", restore("-cp", "lib/*", "App").run(0));
        Files.copy(Path.of("v2.jar"), lib.resolve("c.jar"));
        assertRefused(restore("-cp", "lib/*", "App"), "class path");
    }

    static void sourceFile() throws Exception {
        build(1, "unused");
        checkpoint("App.java");
        Check.equal("version 1", restore().run(0));
        build(2, "unused");
        assertRefused(restore(), "App.java has changed");
    }
}
