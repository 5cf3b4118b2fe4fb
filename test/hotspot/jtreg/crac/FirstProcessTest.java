// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary The JVM is checkpointed and restored as PID 1, as it is in a container
 * @library /test/lib
 * @run driver FirstProcessTest
 */

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;
import jdk.test.lib.crac.Namespaces;

public class FirstProcessTest {
    public static void main(String[] args) throws Exception {
        String[] container = Namespaces.unshare("--pid", "--fork", "--kill-child", "--mount-proc");
        try (Jvm jvm = Images.ready(Launch.checkpointTo("image").under(container), Probe.class)) {
            Check.equal("1", jvm.ask("pid"));
            jvm.ask("count");
            checkpointFromInside(jvm);
        }
        try (Jvm copy = Launch.replacing("image").under(container).start()) {
            copy.awaitRestore();
            Check.equal("1", copy.ask("pid"));
            Check.equal("2", copy.ask("count"));
            checkpointFromInside(copy);
        }
        try (Jvm copy = Launch.restoreFrom("image").under(container).start()) {
            Check.equal("3", copy.ask("count"));
            copy.handle().children().forEach(ProcessHandle::destroy);
            Check.contains(copy.awaitExit(128 + 15), "SHUTDOWN HOOK");
        }
        try (Jvm copy = Launch.restoreFrom("image").start()) {
            Check.equal(Long.toString(copy.pid()), copy.ask("pid"));
        }
    }

    /** Like docker exec. That jcmd is killed when PID 1 ends, and must have its answer before. */
    static void checkpointFromInside(Jvm container) throws Exception {
        long pid = container.handle().children().findFirst().orElseThrow().pid();
        Check.contains(Jvm.tool(0, "/usr/bin/nsenter", "--target=" + pid, "--user", "--preserve-credentials", "--mount",
                                "--pid", Launch.jdkFile("bin/jcmd"), "1", "JDK.checkpoint"),
                       "Checkpoint written");
        container.awaitExit(Jvm.CHECKPOINTED);
    }
}
