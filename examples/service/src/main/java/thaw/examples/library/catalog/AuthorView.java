// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0
package thaw.examples.library.catalog;

import java.util.List;

/** An author as clients see one, with the books in order of publication. */
record AuthorView(long id, String name, int born, List<BookView> books) {
    static AuthorView of(Author author) {
        return new AuthorView(author.getId(), author.getName(), author.getBorn(),
                author.getBooks().stream().map(BookView::of).toList());
    }
}
