// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary A reopened datagram socket keeps its groups, its sources, its interface and its TTL
 * @library /test/lib
 * @run driver MulticastTest
 */

import java.net.DatagramPacket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ProtocolFamily;
import java.net.SocketTimeoutException;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.file.Files;
import java.nio.file.Path;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;
import jdk.test.lib.crac.Namespaces;

public class MulticastTest {
    public static void main(String[] args) throws Exception {
        for (String family : new String[] { "INET", "INET6" }) {
            String policy = Fixtures.policy("policy", "type: socket\naction: reopen");
            try (Jvm app = alone(Launch.checkpointTo("image")).options(policy, "-XX:CRaCEngineOptions=keep_running")
                               .main(App.class, family).start()) {
                app.await(Console.READY);
                String before = app.ask("state");
                Check.contains(before, "7 lo true false false true");
                app.ask("checkpoint");
                try (Jvm first = alone(Launch.restoreFrom("image")).start();
                     Jvm second = alone(Launch.restoreFrom("image")).start()) {
                    first.await("taken");
                    second.await("taken");
                    Check.equal(before, first.ask("state"));
                    Check.equal(before, second.ask("state"));
                }
            }
        }
    }

    /** In a network that has only the loopback interface. */
    static Launch alone(Launch launch) throws Exception {
        return launch.under(Namespaces.unshare("--net", "--keep-caps"))
                     .under("sh", "-c", "PATH=$PATH:/sbin ip link set lo up multicast on && exec \"$@\"", "sh");
    }

    public static class App {
        static final int PORT = 4446;

        public static void main(String[] args) throws Exception {
            ProtocolFamily family = StandardProtocolFamily.valueOf(args[0]);
            NetworkInterface loopback = NetworkInterface.getByName("lo");
            DatagramChannel channel = DatagramChannel.open(family).bind(new InetSocketAddress(PORT))
                .setOption(StandardSocketOptions.IP_MULTICAST_TTL, 7).setOption(StandardSocketOptions.IP_MULTICAST_IF, loopback);
            channel.join(InetAddress.ofLiteral("239.1.1.1"), loopback);
            channel.join(InetAddress.ofLiteral("239.1.1.2"), loopback).block(Fixtures.LOOPBACK);
            channel.join(InetAddress.ofLiteral("232.1.1.3"), loopback, InetAddress.ofLiteral("127.0.0.9"));
            channel.join(InetAddress.ofLiteral("232.1.1.4"), loopback, Fixtures.LOOPBACK);
            if (family == StandardProtocolFamily.INET6) {
                channel.join(InetAddress.ofLiteral("ff15::77"), loopback);
            }
            Console.serve(command -> {
                if (command.equals("checkpoint")) {
                    jdk.crac.Core.checkpointRestore();
                    return "taken";
                }
                StringBuilder state = new StringBuilder().append(channel.getOption(StandardSocketOptions.IP_MULTICAST_TTL))
                    .append(' ').append(channel.getOption(StandardSocketOptions.IP_MULTICAST_IF).getName());
                for (String group : new String[] { "239.1.1.1", "239.1.1.2", "232.1.1.3", "232.1.1.4" }) {
                    state.append(' ').append(receives(channel, group, loopback));
                }
                return state.append(' ').append(Files.readString(Path.of("/proc/net/igmp6")).contains("0077 "));
            });
        }

        static boolean receives(DatagramChannel channel, String group, NetworkInterface loopback) throws Exception {
            try (DatagramChannel sender = DatagramChannel.open(StandardProtocolFamily.INET)) {
                sender.bind(new InetSocketAddress(Fixtures.LOOPBACK, 0)).setOption(StandardSocketOptions.IP_MULTICAST_IF, loopback)
                      .send(ByteBuffer.allocate(1), new InetSocketAddress(InetAddress.ofLiteral(group), PORT));
                channel.socket().setSoTimeout(500);
                channel.socket().receive(new DatagramPacket(new byte[1], 1));
                return true;
            } catch (SocketTimeoutException e) {
                return false;
            }
        }
    }
}
