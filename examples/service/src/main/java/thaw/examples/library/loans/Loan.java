// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0
package thaw.examples.library.loans;

import java.time.LocalDate;

import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToOne;
import thaw.examples.library.catalog.Book;
import thaw.examples.library.members.Member;

/** A book in a member's hands. The library keeps no record of it once the book is back. */
@Entity
public class Loan {
    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    private Long id;

    @OneToOne(fetch = FetchType.LAZY, optional = false)
    private Book book;

    @ManyToOne(fetch = FetchType.LAZY, optional = false)
    private Member borrower;

    @Column(nullable = false)
    private LocalDate due;

    protected Loan() {
    }

    public Loan(Book book, Member borrower, LocalDate due) {
        this.book = book;
        this.borrower = borrower;
        this.due = due;
    }

    public Book getBook() {
        return book;
    }

    public Member getBorrower() {
        return borrower;
    }

    public LocalDate getDue() {
        return due;
    }

    void renewUntil(LocalDate due) {
        this.due = due;
    }
}
