// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

/**
 * Defines the API for Coordinated Restore at Checkpoint (CRaC).
 *
 * @moduleGraph
 * @since 25
 */
module jdk.crac {
    exports jdk.crac;
}
