// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary The JMX agent follows a copy's properties
 * @library /test/lib
 * @run driver JmxMoveTest
 */

import java.lang.management.ManagementFactory;
import java.net.ServerSocket;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class JmxMoveTest {
    static final String JMX = "com.sun.management.jmxremote.";
    static final String[] OPEN_TO_THIS_HOST = {
        "-D" + JMX + "ssl=false", "-D" + JMX + "authenticate=false", "-D" + JMX + "host=127.0.0.1", "-Djava.rmi.server.hostname=127.0.0.1"
    };

    public static void main(String[] args) throws Exception {
        int port = Fixtures.freePort(), other = Fixtures.freePort();
        Launch.checkpointTo("running").options(OPEN_TO_THIS_HOST).options("-D" + JMX + "port=" + port, "-XX:CRaCResources=auto")
              .main(Idle.class).checkpoint();
        try (Jvm first = Launch.restoreFrom("running").start()) {
            assertServes(first, port);
            try (Jvm second = Launch.restoreFrom("running").options("-D" + JMX + "port=" + other).start()) {
                assertServes(second, other);
                assertServes(first, port);
                Check.lacks(second.output(), "Exception");
            }
            Check.contains(Launch.restoreFrom("running").run(1), JMX + "port moves the JMX agent");
        }
        try (Jvm alone = Launch.restoreFrom("running").options("-D" + JMX + "port=" + other).start()) {
            assertServes(alone, other);
            new ServerSocket(port, 1, Fixtures.LOOPBACK).close();
        }

        Launch.checkpointTo("set").options(OPEN_TO_THIS_HOST).main(Idle.class, "" + port).checkpoint();
        for (int i = 0; i < 2; i++) {
            try (Jvm copy = Launch.restoreFrom("set").start()) {
                assertServes(copy, port);
            }
        }
    }

    static void assertServes(Jvm copy, int port) throws Exception {
        copy.awaitRestore();
        try (JMXConnector client = JMXConnectorFactory.connect(new JMXServiceURL("service:jmx:rmi:///jndi/rmi://127.0.0.1:" + port + "/jmxrmi"))) {
            Check.equal(copy.pid(), client.getMBeanServerConnection().getAttribute(ManagementFactory.getRuntimeMXBean().getObjectName(), "Pid"));
        }
    }

    static class Idle {
        public static void main(String[] args) throws Exception {
            if (args.length > 0) {
                System.setProperty(JMX + "port", args[0]);
            }
            Console.serve(_ -> "");
        }
    }
}
