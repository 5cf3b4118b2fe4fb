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
public record Claim(int fd, long inode, Fate fate) { }
