// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0
package thaw.examples.library.loans;

import java.time.LocalDate;
import java.util.List;

import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.server.ResponseStatusException;
import thaw.examples.library.NotFoundException;
import thaw.examples.library.catalog.Book;
import thaw.examples.library.catalog.BookRepository;
import thaw.examples.library.members.Member;
import thaw.examples.library.members.MemberRepository;

/** The rules of lending. Lending and returning are idempotent, so a client may retry either. */
@Service
@Transactional
class LendingDesk {
    private final BookRepository books;
    private final MemberRepository members;
    private final LoanRepository loans;

    LendingDesk(BookRepository books, MemberRepository members, LoanRepository loans) {
        this.books = books;
        this.members = members;
        this.loans = loans;
    }

    /** Lends a book, or renews the loan when the member has it already. */
    LoanView lend(long bookId, long memberId, int days) {
        Book book = lockBook(bookId);
        Member member = findMember(memberId);
        LocalDate due = LocalDate.now().plusDays(days);
        Loan loan = loans.findByBook(book).orElseGet(() -> loans.save(new Loan(book, member, due)));
        if (loan.getBorrower().getId() != memberId) {
            throw new ResponseStatusException(HttpStatus.CONFLICT, "Book " + bookId + " is out until " + loan.getDue());
        }
        loan.renewUntil(due);
        return LoanView.of(loan);
    }

    void takeBack(long bookId) {
        loans.findByBook(lockBook(bookId)).ifPresent(loans::delete);
    }

    @Transactional(readOnly = true)
    List<LoanView> loansOf(long memberId) {
        return loans.findByBorrowerOrderByDue(findMember(memberId)).stream().map(LoanView::of).toList();
    }

    /** The lock makes concurrent requests for one book take turns. */
    private Book lockBook(long id) {
        return books.findLockedById(id).orElseThrow(() -> new NotFoundException("book", id));
    }

    private Member findMember(long id) {
        return members.findById(id).orElseThrow(() -> new NotFoundException("member", id));
    }
}
