// SPDX-License-Identifier: GPL-2.0-only

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

/** Makes and examines images. */
final class Images {
    private Images() { }

    /** Starts an application, and waits until it answers. */
    static Jvm ready(Launch launch, Class<?> application, String... args) throws Exception {
        Jvm jvm = launch.main(application, args).start();
        jvm.await(Console.READY);
        return jvm;
    }

    /** Writes an image of a {@link Probe} that has counted to 1. */
    static void ofProbe(String image, String... options) throws Exception {
        try (Jvm jvm = ready(Launch.checkpointTo(image).options(options), Probe.class)) {
            jvm.ask("count");
            jvm.checkpoint();
        }
    }

    static List<Path> files(String image) throws IOException {
        try (Stream<Path> paths = Files.walk(Path.of(image))) {
            return paths.filter(Files::isRegularFile).toList();
        }
    }

    static List<Path> named(String image, String prefix) throws IOException {
        return files(image).stream().filter(path -> path.getFileName().toString().startsWith(prefix)).toList();
    }

    /** The size on disk that jcmd reports. */
    static double mebibytes(String answer) {
        return Double.parseDouble(answer.replaceAll("(?s).*: ([0-9.]+) MiB in .*", "$1"));
    }

    /** A line of the process's memory summary. */
    static long kibibytes(Jvm jvm, String name) throws IOException {
        String summary = Files.readString(Path.of("/proc/" + jvm.pid() + "/smaps_rollup"));
        return Long.parseLong(summary.replaceAll("(?s).*\n" + name + ": +(\\d+) kB.*", "$1"));
    }

    static void delete(String image) throws IOException {
        try (Stream<Path> paths = Files.walk(Path.of(image))) {
            for (Path path : paths.toList().reversed()) {
                Files.delete(path);
            }
        }
    }
}
