// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.internal.jcrac;

/** The processes that {@code jcrac build} has started: its command, and later a copy. */
final class Application {
    private Application() { }

    /** Whether any of them is left. Their output is passed on, if that is wanted. */
    static native boolean runs();

    /** That of the command or the copy, or -1 while it runs. */
    static native int status();

    /** A remark on the ports that they listen on, or an empty string. */
    static native String describePorts();

    /** Chooses the JVM that listens on a port, or else the only one. */
    static native void findJvm(int port) throws Failure;

    /** How long the present compiler threads of that JVM have computed for. */
    static native long compilerMillis() throws Failure;

    /** Starts the command of {@code --warm}, and returns its pid. */
    static native int startWarmCommand() throws Failure;

    /** -1 while it runs. */
    static native int statusOf(int pid);

    static native void startCopy() throws Failure;
}
