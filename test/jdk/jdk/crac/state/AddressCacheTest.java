// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary A copy looks up names and the local host again
 * @library /test/lib
 * @run driver AddressCacheTest
 */

import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class AddressCacheTest {
    public static void main(String[] args) throws Exception {
        String hostName = Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
        writeHosts("127.0.0.11", "moved.test", hostName);
        try (Jvm jvm = Launch.checkpointTo("image")
                .options("-Djdk.net.hosts.file=" + Path.of("hosts").toAbsolutePath(),
                         "-Dsun.net.inetaddr.ttl=-1", "-Djava.security.properties=" + cacheFailuresForEver())
                .main(App.class).start()) {
            jvm.await(Console.READY);
            Check.equal("127.0.0.11", jvm.ask("moved.test"));
            Check.equal("unknown", jvm.ask("new.test"));
            jvm.ask("local");
            jvm.checkpoint();
        }

        for (String address : new String[] {"127.0.0.12", "127.0.0.13"}) {
            writeHosts(address, "moved.test", "new.test", hostName);
            try (Jvm copy = Launch.restoreFrom("image").start()) {
                // This one name is never looked up.
                Check.equal(hostName.equals("localhost") ? "127.0.0.1" : address, copy.ask("local"));
                Check.equal(address, copy.ask("moved.test"));
                Check.equal(address, copy.ask("new.test"));

                // The cache works as before.
                writeHosts("127.0.0.99", "moved.test");
                Check.equal(address, copy.ask("moved.test"));
            }
        }
    }

    static void writeHosts(String address, String... names) throws IOException {
        Files.writeString(Path.of("hosts"), address + " " + String.join(" ", names) + "\n");
    }

    static Path cacheFailuresForEver() throws IOException {
        return Files.writeString(Path.of("security.properties"), "networkaddress.cache.negative.ttl=-1\n");
    }

    public static class App {
        public static void main(String[] args) throws Exception {
            Console.serve(name -> {
                try {
                    return (name.equals("local") ? InetAddress.getLocalHost() : InetAddress.getByName(name))
                        .getHostAddress();
                } catch (UnknownHostException _) {
                    return "unknown";
                }
            });
        }
    }
}
