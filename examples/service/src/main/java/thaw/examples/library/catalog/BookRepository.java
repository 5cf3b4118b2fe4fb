// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0
package thaw.examples.library.catalog;

import java.util.Optional;

import jakarta.persistence.LockModeType;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.Pageable;
import org.springframework.data.jpa.repository.EntityGraph;
import org.springframework.data.jpa.repository.Lock;
import org.springframework.data.repository.Repository;

public interface BookRepository extends Repository<Book, Long> {
    @EntityGraph(attributePaths = "author")
    Optional<Book> findWithAuthorById(long id);

    @EntityGraph(attributePaths = "author")
    Page<Book> findByTitleContainingIgnoreCaseOrderByTitle(String title, Pageable page);

    /** Holds the book's row until the transaction ends. */
    @Lock(LockModeType.PESSIMISTIC_WRITE)
    Optional<Book> findLockedById(long id);
}
