// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.internal.jcrac;

/** The processes that {@code jcrac build} has started: its command, and later the copies. */
final class Application {
    private Application() { }

    /** Whether any of them is left. Their output is passed on, if that is wanted. */
    static native boolean runs();

    /** That of the command, or -1 while it runs. */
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

    /** The fixed ports of the image's listeners, each followed by the one that the application asked for. */
    static native int[] ports();

    /** Whether the processes that start from now on have a stdin that stays open, or one that is empty. */
    static native void giveInput(boolean isOpen) throws Failure;

    /** Whether the JVM that was chosen had such a stdin. */
    static native boolean hadBuildsInput();

    /** Returns its pid. The moves are those of {@code CRaCListen}. One that may not run ends before its threads go on. */
    static native int startCopy(String moves, boolean mayRun) throws Failure;

    /** Ends them all, and puts back the files that they have changed. */
    static native void endCopies() throws Failure;
}
