// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0
package thaw.examples.library.catalog;

import java.util.Optional;

import org.springframework.data.jpa.repository.EntityGraph;
import org.springframework.data.repository.Repository;

interface AuthorRepository extends Repository<Author, Long> {
    @EntityGraph(attributePaths = "books")
    Optional<Author> findWithBooksById(long id);
}
