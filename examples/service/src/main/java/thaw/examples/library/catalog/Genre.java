// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0
package thaw.examples.library.catalog;

/** The shelf on which a book stands. */
public enum Genre {
    NOVEL, POETRY, HISTORY, SCIENCE, TRAVEL, MYSTERY, ESSAYS
}
