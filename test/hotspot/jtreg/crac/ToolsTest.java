// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary Serviceability works in a copy, which knows its own threads and processors
 * @library /test/lib
 * @modules jdk.jfr jdk.management.agent
 * @run driver ToolsTest
 */

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

import jdk.jfr.consumer.RecordingFile;
import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class ToolsTest {
    public static void main(String[] args) throws Exception {
        try (Jvm jvm = Images.ready(Launch.checkpointTo("image").options("-XX:NativeMemoryTracking=detail"), App.class)) {
            jvm.checkpoint();
        }
        diagnostics();
        startedAtRestore();
        processors();
        withoutSignals();
        heapDumpOnRefusal();
    }

    static void diagnostics() throws Exception {
        try (Jvm copy = Launch.restoreFrom("image").options("-Xlog:gc::pid").start()) {
            Check.equal("counted", copy.ask("cpu time"));
            String threads = copy.jcmd(0, "Thread.print");
            Check.that(Pattern.compile("nid=(\\d+)").matcher(threads).results().filter(
                id -> Files.exists(Path.of("/proc/" + copy.pid() + "/task/" + id.group(1)))).count() >= 10,
                "the ids of this process's threads");
            Check.contains(copy.jcmd(0, "VM.native_memory"), "Java Heap (reserved=");
            Check.contains(copy.jcmd(0, "GC.heap_dump", Path.of("heap.hprof").toAbsolutePath().toString()), "created");
            copy.await("[" + copy.pid() + "] GC(");
            Check.contains(Jvm.tool(0, "bin/jstat", "-class", Long.toString(copy.pid())), "Loaded");
        }
    }

    static void startedAtRestore() throws Exception {
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        String jmx = "-Dcom.sun.management.jmxremote.";
        Launch launch = Launch.restoreFrom("image").options(
            jmx + "port=" + port, jmx + "host=127.0.0.1", jmx + "authenticate=false", jmx + "ssl=false",
            "-Djava.rmi.server.hostname=127.0.0.1", "-XX:StartFlightRecording:name=restored,filename=copy.jfr");
        try (Jvm copy = launch.start()) {
            copy.await("Started recording");
            JMXServiceURL url = new JMXServiceURL("service:jmx:rmi:///jndi/rmi://127.0.0.1:" + port + "/jmxrmi");
            try (JMXConnector connector = JMXConnectorFactory.connect(url)) {
                Object time = connector.getMBeanServerConnection()
                                       .getAttribute(new ObjectName("jdk.management:type=CRaC"), "RestoreTime");
                Check.that((Long) time > 0, "a restore time");
            }
            copy.send("quit");
            copy.awaitExit(0);
        }
        Check.that(!RecordingFile.readAllEvents(Path.of("copy.jfr")).isEmpty(), "events");
    }

    static void processors() throws Exception {
        String allowed = Files.readAllLines(Path.of("/proc/self/status")).stream()
            .filter(line -> line.startsWith("Cpus_allowed_list:")).findFirst().orElseThrow().split("[\\s,-]+")[1];
        Images.ofProbe("probe");
        try (Jvm copy = Launch.restoreFrom("probe").under("taskset", "-c", allowed).start()) {
            Check.equal("1", copy.ask("processors"));
        }
    }

    static void withoutSignals() throws Exception {
        Images.ofProbe("no-signals", "-Xrs");
        try (Jvm copy = Launch.restoreFrom("no-signals").start()) {
            copy.awaitRestore();
            Check.contains(copy.jcmd(0, "VM.version"), "JDK 25");
        }
    }

    static void heapDumpOnRefusal() throws Exception {
        Launch launch = Launch.checkpointTo("refused")
                              .options("-XX:+UnlockDiagnosticVMOptions", "-XX:+CRaCHeapDumpOnCheckpointException");
        try (Jvm jvm = Images.ready(launch, App.class)) {
            jvm.ask("listen");
            jvm.refusedCheckpoint();
            Check.that(Files.size(Path.of("java_pid" + jvm.pid() + ".hprof")) > 0, "a heap dump");
        }
    }

    static class App {
        static ServerSocket socket;

        public static void main(String[] args) throws Exception {
            ThreadMXBean bean = ManagementFactory.getThreadMXBean();
            long self = Thread.currentThread().threadId();
            Console.serve(command -> {
                if (command.equals("listen")) {
                    return socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                }
                // User time is read from /proc, under the thread's id.
                for (long id : bean.getAllThreadIds()) {
                    Check.that(bean.getThreadInfo(id) == null || bean.getThreadUserTime(id) >= 0
                               || bean.getThreadInfo(id) == null, "a user time for thread " + id);
                }
                for (long start = bean.getThreadCpuTime(self); bean.getThreadCpuTime(self) == start; ) {
                    Thread.onSpinWait();
                }
                return "counted";
            });
        }
    }
}
