// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

/**
 * The management interface of Coordinated Restore at Checkpoint.
 *
 * @since 25
 */
package jdk.crac.management;
