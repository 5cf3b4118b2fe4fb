// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0
package thaw.examples.library.catalog;

import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.Size;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.web.PagedModel;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import thaw.examples.library.NotFoundException;

/** Looks up books and authors. */
@RestController
class CatalogController {
    private final BookRepository books;
    private final AuthorRepository authors;

    CatalogController(BookRepository books, AuthorRepository authors) {
        this.books = books;
        this.authors = authors;
    }

    @GetMapping("/books/{id}")
    BookView book(@PathVariable long id) {
        return books.findWithAuthorById(id).map(BookView::of).orElseThrow(() -> new NotFoundException("book", id));
    }

    @GetMapping("/books")
    PagedModel<BookView> search(@RequestParam(defaultValue = "") @Size(max = 100) String title,
                                @RequestParam(defaultValue = "0") @Min(0) @Max(10_000) int page,
                                @RequestParam(defaultValue = "20") @Min(1) @Max(100) int size) {
        return new PagedModel<>(
                books.findByTitleContainingIgnoreCaseOrderByTitle(title, PageRequest.of(page, size)).map(BookView::of));
    }

    @GetMapping("/authors/{id}")
    AuthorView author(@PathVariable long id) {
        return authors.findWithBooksById(id).map(AuthorView::of).orElseThrow(() -> new NotFoundException("author", id));
    }
}
