// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.internal.crac;

/**
 * Permission for a descriptor to be open at the checkpoint. The VM takes no
 * image while a descriptor has none.
 *
 * @param fd its number
 * @param inode its {@code st_ino}, which shows the VM that the number was not reused
 * @param fate what a copy finds under that number
 */
public record Claim(int fd, long inode, Fate fate) {
    /** The order is that of HotSpot's {@code CracDescriptors::Fate}. */
    public enum Fate {
        /**
         * The engine saves it. A file that is open for reading only must be
         * unchanged at the restore.
         */
        KEEP,
        /** A stand-in: for a socket one whose peer has gone, otherwise /dev/null. */
        DETACH,
        /**
         * Opened again before any thread runs. A file keeps its flags and
         * offset, and one that is open for appending is created when missing.
         * A listening socket keeps its address and options.
         */
        REOPEN,
        /** A file that is opened again for appending, whatever its flags were. */
        APPEND,
        /** A file that is opened again, and refuses the restore if it or its neighbours have changed. */
        UNCHANGED,
        /** A directory with temporary files, opened again with the lock that shows other copies that they are in use. */
        LEASE
    }
}
