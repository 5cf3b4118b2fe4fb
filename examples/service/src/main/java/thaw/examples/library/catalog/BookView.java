// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0
package thaw.examples.library.catalog;

/** A book as clients see it. */
record BookView(long id, String title, Genre genre, int published, long authorId, String author) {
    static BookView of(Book book) {
        Author author = book.getAuthor();
        return new BookView(book.getId(), book.getTitle(), book.getGenre(), book.getPublished(),
                author.getId(), author.getName());
    }
}
