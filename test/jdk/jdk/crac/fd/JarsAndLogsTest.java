// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary Jars, agents, logs and -Xlog files need no rule, unless an error rule names them
 * @modules java.instrument
 * @library /test/lib
 * @run driver JarsAndLogsTest
 */

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.ProtectionDomain;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class JarsAndLogsTest {
    public static void main(String[] args) throws Exception {
        for (String name : List.of("agent.jar", "boot.jar", "plugin.zip", "fat.jar")) {
            writeJar(name, "one");
        }
        String strict = Fixtures.policy("policy", """
            type: file
            path: {plugin.zip,app.log}
            action: error
            """);
        try (Jvm app = Launch.checkpointTo("image")
                             .options(strict, "-javaagent:agent.jar", "-Xbootclasspath/a:boot.jar",
                                      "-Xlog:gc:file=gc.log")
                             .main(App.class).start()) {
            app.await(Console.READY);
            String refusal = app.refusedCheckpoint();
            Check.contains(refusal, "plugin.zip", "app.log", "the rule at policy:1 forbids it");
            Check.lacks(refusal, ".jar", "gc.log");

            Fixtures.policy("policy", "");
            Check.equal("logged", app.ask("original"));
            app.checkpoint();
        }
        try (Jvm copy = Launch.restoreFrom("image").start()) {
            Check.equal("one", copy.ask("resource"));
            Check.equal("1", copy.ask("transform"));
            Check.equal("logged", copy.ask("first"));
            Check.equal("original\nfirst\n", Files.readString(Path.of("app.log")));
        }

        Files.delete(Path.of("app.log"));
        Files.delete(Path.of("gc.log"));
        try (Jvm copy = Launch.restoreFrom("image").start()) {
            Check.equal("logged", copy.ask("second"));
            Check.equal("second\n", Files.readString(Path.of("app.log")));
            Check.contains(Files.readString(Path.of("gc.log")), "System.gc()");
        }

        writeJar("plugin.zip", "two");
        Check.contains(Launch.restoreFrom("image").run(1), "plugin.zip");
    }

    static void writeJar(String name, String content) throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().putValue("Premain-Class", App.class.getName());
        try (JarOutputStream jar = new JarOutputStream(new FileOutputStream(name), manifest)) {
            jar.putNextEntry(new JarEntry(name + ".txt"));
            jar.write(content.getBytes(StandardCharsets.UTF_8));
        }
    }

    /** The JDK knows those who write logs by their names. */
    static class AccessLog {
        static OutputStream open() throws IOException {
            return new FileOutputStream("app.log", true);
        }
    }

    public static class App {
        static final AtomicInteger TRANSFORMED = new AtomicInteger();

        static class Late { }

        public static void premain(String options, Instrumentation instrumentation) {
            instrumentation.addTransformer(new ClassFileTransformer() {
                @Override
                public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain,
                                        byte[] bytes) {
                    if ("JarsAndLogsTest$App$Late".equals(name)) {
                        TRANSFORMED.incrementAndGet();
                    }
                    return null;
                }
            });
        }

        public static void main(String[] args) throws Exception {
            URLClassLoader plugins = new URLClassLoader(new URL[] { Path.of("plugin.zip").toUri().toURL() });
            plugins.getResource("plugin.zip.txt");
            // As Spring Boot's loader opens its jar.
            Fixtures.hold(FileChannel.open(Path.of("fat.jar")));
            OutputStream log = AccessLog.open();
            Console.serve(command -> switch (command) {
                case "resource" -> new String(plugins.getResourceAsStream("plugin.zip.txt").readAllBytes(),
                                              StandardCharsets.UTF_8);
                case "transform" -> {
                    Class.forName("JarsAndLogsTest$App$Late");
                    yield TRANSFORMED.get();
                }
                default -> {
                    log.write((command + "\n").getBytes(StandardCharsets.UTF_8));
                    System.gc();
                    yield "logged";
                }
            });
        }
    }
}
