// SPDX-License-Identifier: GPL-2.0-only

package jdk.test.lib.crac;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The command line and environment of a JVM under test. */
public final class Launch {
    private final List<String> wrapper = new ArrayList<>();
    private final List<String> options = new ArrayList<>();
    private final List<String> main = new ArrayList<>();
    private final Map<String, String> environment = new HashMap<>();
    private File directory;

    private Launch() { }

    public static Launch java(String... options) {
        return new Launch().options(options);
    }

    public static Launch checkpointTo(String image) {
        return java("-XX:CRaCCheckpointTo=" + image);
    }

    public static Launch restoreFrom(String image) {
        return java("-XX:CRaCRestoreFrom=" + image);
    }

    /** A copy whose checkpoint replaces the image that it came from. */
    public static Launch replacing(String image) {
        return restoreFrom(image).options("-XX:CRaCCheckpointTo=" + image);
    }

    /** The path of a file in the JDK under test. An absolute path stays as it is. */
    public static String jdkFile(String name) {
        return Path.of(System.getProperty("test.jdk")).resolve(name).toString();
    }

    public Launch options(String... more) {
        options.addAll(List.of(more));
        return this;
    }

    public Launch env(String name, String value) {
        environment.put(name, value);
        return this;
    }

    /** Runs java in another directory. */
    public Launch in(Path directory) {
        this.directory = directory.toFile();
        return this;
    }

    /** Runs java through another command, such as unshare. */
    public Launch under(String... command) {
        wrapper.addAll(List.of(command));
        return this;
    }

    /** Runs a class of the test, with the test's class path. */
    public Launch main(Class<?> mainClass, String... args) {
        main.addAll(List.of("-cp", System.getProperty("test.class.path"), mainClass.getName()));
        main.addAll(List.of(args));
        return this;
    }

    public Jvm start() throws IOException {
        List<String> command = new ArrayList<>(wrapper);
        command.add(jdkFile("bin/java"));
        command.addAll(options);
        command.addAll(main);
        ProcessBuilder builder = new ProcessBuilder(command).directory(directory);
        builder.environment().putAll(environment);
        return new Jvm(builder);
    }

    /** Starts a {@link Console}, and waits until it is ready. */
    public Jvm ready() throws IOException, InterruptedException {
        Jvm jvm = start();
        jvm.await(Console.READY);
        return jvm;
    }

    /** Starts a {@link Console}, and takes its checkpoint with these arguments. Returns jcmd's output. */
    public String checkpoint(String... arguments) throws IOException, InterruptedException {
        try (Jvm jvm = ready()) {
            return jvm.checkpoint(arguments);
        }
    }

    /** Starts a {@link Console} or its copy, and returns its answer to one command. */
    public String ask(String command) throws IOException, InterruptedException {
        try (Jvm jvm = start()) {
            return jvm.ask(command);
        }
    }

    /** Runs to the end, which must be the given status, and returns the output. */
    public String run(int status) throws IOException, InterruptedException {
        try (Jvm jvm = start()) {
            return jvm.awaitExit(status);
        }
    }
}
