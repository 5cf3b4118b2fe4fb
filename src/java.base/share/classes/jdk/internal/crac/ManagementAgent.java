// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

import jdk.internal.crac.fd.Owners;
import jdk.internal.misc.VM;

/** Starts or moves the JMX agent in a copy whose properties ask for that. It reads its other settings from them itself. */
final class ManagementAgent {
    private static final String LOCAL = "com.sun.management.jmxremote";
    private static final String PORT = LOCAL + ".port";
    private static final String RMI_PORT = LOCAL + ".rmi.port";

    // The properties as they were when they were last acted on.
    private static String local = VM.getSavedProperty(LOCAL);
    private static String port = VM.getSavedProperty(PORT);
    private static String rmiPort = VM.getSavedProperty(RMI_PORT);

    private ManagementAgent() { }

    /** Whether the agent is about to leave the ports of the image. */
    static boolean moves() {
        return System.getProperty(PORT) != null && !System.getProperty(PORT).equals(port);
    }

    static void follow() {
        if (local == null && (local = System.getProperty(LOCAL)) != null) {
            CracVM.execute("ManagementAgent.start_local");
        }
        if (!moves()) {
            return;
        }
        int number = Integer.parseInt(System.getProperty(PORT).strip());
        String command = "ManagementAgent.start jmxremote.port=" + number;
        if (Owners.hasManagementPort()) {
            CracVM.execute("ManagementAgent.stop");
            // RMI would hand out the port that it chose or was given in the image, which may be another copy's.
            if (System.getProperty(RMI_PORT) == null || System.getProperty(RMI_PORT).equals(rmiPort)) {
                command += " jmxremote.rmi.port=" + number;
            }
        }
        port = System.getProperty(PORT);
        rmiPort = System.getProperty(RMI_PORT);
        CracVM.execute(command);
    }
}
