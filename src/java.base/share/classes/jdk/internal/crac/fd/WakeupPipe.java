// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac.fd;

/**
 * What wakes a watch service's thread in a JVM that takes checkpoints. An
 * image can hold a pipe, but not the socket pair that is used otherwise.
 */
public final class WakeupPipe {
    private WakeupPipe() { }

    /** Stores the reading and the writing end, or returns false to ask for the socket pair. */
    public static boolean open(int[] ends) {
        return Owners.ENABLED && NativeDescriptors.pipe(ends);
    }
}
