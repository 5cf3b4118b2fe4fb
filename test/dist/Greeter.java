// SPDX-License-Identifier: GPL-2.0-only

import java.util.UUID;
import jdk.crac.Core;

/** Checkpoints itself between two lines that show its state and the JDK that runs it. */
public class Greeter {
    public static void main(String[] arguments) throws Exception {
        String state = UUID.randomUUID() + " in " + System.getProperty("java.home");
        System.out.println("before " + state);
        Core.checkpointRestore();
        System.out.println("after " + state);
    }
}
