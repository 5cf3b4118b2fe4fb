// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0
package thaw.examples.library.loans;

import java.util.List;
import java.util.Optional;

import org.springframework.data.jpa.repository.EntityGraph;
import org.springframework.data.repository.CrudRepository;
import thaw.examples.library.catalog.Book;
import thaw.examples.library.members.Member;

interface LoanRepository extends CrudRepository<Loan, Long> {
    Optional<Loan> findByBook(Book book);

    @EntityGraph(attributePaths = "book")
    List<Loan> findByBorrowerOrderByDue(Member borrower);
}
