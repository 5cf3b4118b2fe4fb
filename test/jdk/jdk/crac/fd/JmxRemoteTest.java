// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary The JMX agent serves in a copy, although a client was connected at the checkpoint
 * @modules java.management.rmi jdk.management.agent
 * @library /test/lib
 * @run driver JmxRemoteTest
 */

import java.net.ServerSocket;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class JmxRemoteTest {
    public static void main(String[] args) throws Exception {
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, Fixtures.LOOPBACK)) {
            port = free.getLocalPort();
        }
        JMXServiceURL url = new JMXServiceURL("service:jmx:rmi:///jndi/rmi://127.0.0.1:" + port + "/jmxrmi");
        try (Jvm app = Launch.checkpointTo("image").options("-Djava.rmi.server.hostname=127.0.0.1")
                             .main(App.class).start()) {
            app.await(Console.READY);
            app.jcmd(0, "ManagementAgent.start", "jmxremote.host=127.0.0.1", "jmxremote.port=" + port,
                     "jmxremote.ssl=false", "jmxremote.authenticate=false");
            Fixtures.hold(JMXConnectorFactory.connect(url)).getMBeanServerConnection().getMBeanCount();
            app.checkpoint();
        }
        try (Jvm copy = Launch.restoreFrom("image").start()) {
            Check.equal("alive", copy.ask("ping"));
            try (JMXConnector client = JMXConnectorFactory.connect(url)) {
                Check.that(client.getMBeanServerConnection().getMBeanCount() > 0, "some MBeans");
            }
        }
    }

    public static class App {
        public static void main(String[] args) throws Exception {
            Console.serve(_ -> "alive");
        }
    }
}
