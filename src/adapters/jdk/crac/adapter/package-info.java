// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

/**
 * Adapters renew the objects of a library in each copy of a JVM, where the library does not do so by itself.
 * Start with {@link jdk.crac.adapter.Adapter}.
 */
package jdk.crac.adapter;
