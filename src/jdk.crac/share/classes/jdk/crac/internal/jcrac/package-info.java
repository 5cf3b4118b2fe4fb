// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

/**
 * The part of {@code jcrac} that talks to servers and copies files. That program calls it through JNI.
 * <p>
 * Each string here has one character for each byte that the user or the kernel gave, whatever the locale is.
 * {@link jdk.crac.internal.jcrac.Bytes} turns such a string into a path, and prints it.
 */
package jdk.crac.internal.jcrac;
