// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary OperatingSystemMXBean reports the memory limit of the cgroup that a copy is in
 * @library /test/lib
 * @build jtreg.SkippedException
 * @run driver ContainerLimitsTest
 */

import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

import com.sun.management.OperatingSystemMXBean;
import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;
import jtreg.SkippedException;

public class ContainerLimitsTest {
    public static void main(String[] args) throws Exception {
        List<String> probe = new ArrayList<>(List.of(inCgroup("probe", 1)));
        probe.add("true");
        if (new ProcessBuilder(probe).inheritIO().start().waitFor() != 0) {
            throw new SkippedException("This user cannot mount in a namespace of its own");
        }

        try (Jvm jvm = Launch.checkpointTo("image").under(inCgroup("original", 700 << 20)).main(App.class).start()) {
            jvm.await(Console.READY);
            Check.equal(Long.toString(700 << 20), jvm.ask("limit"));
            jvm.checkpoint();
        }
        for (long limit : new long[] {600 << 20, 900 << 20}) {
            try (Jvm copy = Launch.restoreFrom("image").under(inCgroup("copy" + limit, limit)).start()) {
                Check.equal(Long.toString(limit), copy.ask("limit"));
            }
        }
    }

    /**
     * A command that runs another in what looks like a cgroup with a memory
     * limit, of either version. It is plain files, mounted in a private namespace.
     */
    static String[] inCgroup(String name, long limit) throws Exception {
        Path mock = Files.createDirectory(Path.of(name)).toAbsolutePath();
        Path tree = mock.resolve("tree");
        Path v1 = Files.createDirectories(tree.resolve("memory").resolve(name));
        Files.writeString(v1.resolve("memory.limit_in_bytes"), limit + "\n");
        Path v2 = Files.createDirectories(tree.resolve(name));
        Files.writeString(v2.resolve("memory.max"), limit + "\n");
        Files.write(mock.resolve("cgroup"), Files.readAllLines(Path.of("/proc/self/cgroup")).stream()
            .map(line -> line.replaceFirst(":/.*", ":/" + name)).toList());
        return new String[] {
            "unshare", "--user", "--map-current-user", "--keep-caps", "--mount", "sh", "-ec", """
                mount --bind "$0/tree" /sys/fs/cgroup
                mount --bind "$0/cgroup" /proc/$$/cgroup
                exec setpriv --ambient-caps=-all --inh-caps=-all "$@"
                """, mock.toString()
        };
    }

    public static class App {
        public static void main(String[] args) throws Exception {
            OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
            Console.serve(_ -> system.getTotalMemorySize());
        }
    }
}
