// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary Inherited and natively opened descriptors, by flag and by filedescriptor rule
 * @library /test/lib
 * @run driver NativeDescriptorsTest
 */

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class NativeDescriptorsTest {
    public static void main(String[] args) throws Exception {
        for (String name : List.of("by-number", "by-path", "by-prefix", "by-value")) {
            Files.writeString(Path.of(name), name);
        }
        Path here = Path.of("").toRealPath();
        try (Jvm app = Launch.checkpointTo("image")
                             .under("sh", "-c", "exec \"$@\" 6<by-number 7<by-path 8<by-prefix 9<by-value", "sh")
                             .options(Fixtures.policy("policy", ""), "--enable-native-access=ALL-UNNAMED",
                                      "-XX:CRaCIgnoredFileDescriptors=6," + here.resolve("by-path"),
                                      "-XX:CRaCAllowedOpenFilePrefixes=" + here.resolve("by-pre"),
                                      "-XX:+UnlockDiagnosticVMOptions", "-XX:+CRaCPrintResourcesOnCheckpoint")
                             .main(App.class).start()) {
            app.await(Console.READY);
            String refusal = app.refusedCheckpoint();
            Check.contains(refusal, "by-value", "-XX:CRaCIgnoredFileDescriptors=9", "CheckpointOpenResourceException",
                           "[eventpoll]", "[eventfd]", "[timerfd]", "type: filedescriptor");
            Check.lacks(refusal, "by-number", "by-path", "by-prefix");

            Fixtures.policy("policy", """
                type: filedescriptor
                value: 9
                action: close
                ---
                type: filedescriptor
                regex: eventpoll|eventfd|timerfd
                action: ignore
                """);
            app.checkpoint();
            Check.contains(app.output(), "lib/modules", "kept, the JDK's own", "closed, by the rule at policy:1",
                           "detached, by CRaCIgnoredFileDescriptors", "kept, by CRaCAllowedOpenFilePrefixes");
        }
        try (Jvm copy = Launch.restoreFrom("image").start()) {
            for (String fd : List.of("6", "7", "9")) {
                Check.equal("/dev/null", copy.ask(fd));
            }
            Check.equal(here.resolve("by-prefix").toString(), copy.ask("8"));
            Check.equal("1", copy.ask("wake"));
        }
    }

    /** Has what an event loop of Netty's native transport has. */
    public static class App {
        static final int CLOCK_MONOTONIC = 1;
        static final int EPOLL_CTL_ADD = 1;
        static final int EPOLLIN = 1;

        public static void main(String[] args) throws Exception {
            int epoll = (int) Fixtures.call("epoll_create1", 0);
            int event = (int) Fixtures.call("eventfd", 0, 0);
            Fixtures.call("timerfd_create", CLOCK_MONOTONIC, 0);
            MemorySegment record = Arena.global().allocateFrom(ValueLayout.JAVA_INT, EPOLLIN, 0, 0, 0);
            Fixtures.call("epoll_ctl", epoll, EPOLL_CTL_ADD, event, record.address());
            Console.serve(command -> {
                if (!command.equals("wake")) {
                    return Files.readSymbolicLink(Path.of("/proc/self/fd", command));
                }
                Fixtures.call("eventfd_write", event, 1);
                return (int) Fixtures.call("epoll_wait", epoll, record.address(), 1, 0);
            });
        }
    }
}
