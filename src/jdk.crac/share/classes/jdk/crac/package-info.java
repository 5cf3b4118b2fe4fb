// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

/**
 * Coordinated Restore at Checkpoint: saves a running JVM as an image, and
 * starts any number of copies from it.
 *
 * <p>An application takes part by registering a {@link jdk.crac.Resource} with
 * the {@linkplain jdk.crac.Core#getGlobalContext() global context}. A
 * checkpoint is requested by {@link jdk.crac.Core#checkpointRestore()} or by
 * {@code jcmd <pid> JDK.checkpoint}.
 *
 * @since 25
 */
package jdk.crac;
