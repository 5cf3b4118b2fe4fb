// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.adapter;

/** A library is not as its adapter expects. */
final class Misfit extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Misfit(String difference) {
        super(difference, null, false, false);
    }
}
