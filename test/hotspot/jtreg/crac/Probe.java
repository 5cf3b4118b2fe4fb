// SPDX-License-Identifier: GPL-2.0-only

import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;

import jdk.crac.Core;
import jdk.crac.management.CRaCMXBean;
import jdk.test.lib.crac.Console;

/** An application that tells what it knows about its process. */
public class Probe {
    private static int count;

    public static void main(String[] args) throws Exception {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("SHUTDOWN HOOK")));
        Console.serve(line -> {
            String[] words = line.split(" ", 2);
            return switch (words[0]) {
                case "count" -> ++count;
                case "pid" -> ProcessHandle.current().pid();
                case "alive" -> ProcessHandle.current().isAlive();
                case "bean-pid" -> ManagementFactory.getRuntimeMXBean().getName().split("@")[0];
                case "start-time" -> ManagementFactory.getRuntimeMXBean().getStartTime();
                case "restore-time" -> CRaCMXBean.getCRaCMXBean().getRestoreTime();
                case "processors" -> Runtime.getRuntime().availableProcessors();
                case "property" -> System.getProperty(words[1]);
                case "env" -> System.getenv(words[1]);
                case "shell" -> shell(words[1]);
                case "spawn" -> new ProcessBuilder("sleep", "1000").inheritIO().start().pid();
                case "checkpoint" -> checkpoint();
                case "exit" -> exit(Integer.parseInt(words[1]));
                default -> throw new IllegalArgumentException(line);
            };
        });
    }

    private static String shell(String command) throws Exception {
        Process process = new ProcessBuilder("sh", "-c", command).redirectErrorStream(true).start();
        process.getOutputStream().close();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        process.waitFor();
        return output.strip().replace('\n', '|');
    }

    private static String checkpoint() throws Exception {
        Core.checkpointRestore();
        return "returned";
    }

    private static String exit(int status) {
        System.exit(status);
        return null;
    }
}
