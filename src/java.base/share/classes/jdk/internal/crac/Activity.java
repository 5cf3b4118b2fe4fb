// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

/** What the kernel knows of this JVM's threads. */
final class Activity {
    private Activity() { }

    /** Whether a thread other than this one and the compilers runs, waits for a processor, or waits for a disk. */
    static native boolean othersWork();
}
