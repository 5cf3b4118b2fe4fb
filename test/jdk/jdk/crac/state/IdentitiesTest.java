// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary The identities of RMI and JMX differ between copies, and uptime and CPU load count from the restore
 * @library /test/lib
 * @run driver IdentitiesTest
 */

import java.lang.management.ManagementFactory;
import java.rmi.dgc.VMID;
import java.rmi.server.ObjID;
import java.rmi.server.UID;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

import javax.management.MBeanServerDelegate;

import com.sun.management.OperatingSystemMXBean;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class IdentitiesTest {
    static final List<String> IDENTITIES = List.of("uid", "vmid", "objid", "mbean-server", "runtime");

    public static void main(String[] args) throws Exception {
        Set<String> seen = new HashSet<>();
        try (Jvm app = Launch.checkpointTo("image").options("-Djava.rmi.server.randomIDs=false").main(App.class).start()) {
            app.await(Console.READY);
            assertNew(app, seen);
            app.ask("work");
            app.checkpoint();
        }
        long before = System.currentTimeMillis();
        try (Jvm first = Launch.restoreFrom("image").start(); Jvm second = Launch.restoreFrom("image").start()) {
            for (Jvm copy : List.of(first, second)) {
                double load = Double.parseDouble(copy.ask("load"));
                Check.that(0 <= load && load <= 1, "a load, not " + load);
                long uptime = Long.parseLong(copy.ask("uptime"));
                Check.that(0 <= uptime && uptime <= System.currentTimeMillis() - before + 1, "a copy's uptime, not " + uptime);
                assertNew(copy, seen);
                Check.equal(copy.ask("mbean-server"), copy.ask("mbean-server"));
            }
        }
    }

    static void assertNew(Jvm jvm, Set<String> seen) throws Exception {
        for (String identity : IDENTITIES) {
            String value = jvm.ask(identity);
            Check.that(seen.add(identity + value), "another " + identity + " than " + value);
        }
    }

    public static class App {
        public static void main(String[] args) throws Exception {
            OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
            Console.serve(command -> switch (command) {
                // The part of each that stands for the JVM.
                case "uid" -> new UID().toString().split(":")[0];
                case "vmid" -> new VMID().toString().split(":")[0];
                case "objid" -> new ObjID();
                case "mbean-server" -> ManagementFactory.getPlatformMBeanServer()
                                                        .getAttribute(MBeanServerDelegate.DELEGATE_NAME, "MBeanServerId");
                case "runtime" -> ManagementFactory.getRuntimeMXBean().getName();
                case "uptime" -> ManagementFactory.getRuntimeMXBean().getUptime();
                case "work" -> {
                    while (system.getProcessCpuTime() < 1_000_000_000) {
                        system.getProcessCpuLoad();
                    }
                    yield "worked";
                }
                default -> system.getProcessCpuLoad();
            });
        }
    }
}
