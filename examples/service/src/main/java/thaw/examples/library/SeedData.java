// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0
package thaw.examples.library;

import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

import jakarta.persistence.EntityManager;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;
import thaw.examples.library.catalog.Author;
import thaw.examples.library.catalog.Book;
import thaw.examples.library.catalog.Genre;
import thaw.examples.library.loans.Loan;
import thaw.examples.library.members.Member;

/**
 * Fills the database with the same rows at every start. It runs during the context's refresh, so
 * the rows exist before the first request and before a checkpoint taken on refresh.
 */
@Component
class SeedData implements SmartInitializingSingleton {
    private static final List<String> GIVEN_NAMES =
            List.of("Anouk", "Bashir", "Carys", "Dario", "Eshe", "Fenna", "Goran", "Hana", "Ilario", "Jorun");
    private static final List<String> AUTHOR_SURNAMES = List.of("Aldermoor", "Brightwen", "Corvalle", "Dunmarrow");
    private static final List<String> MEMBER_SURNAMES =
            List.of("Elmsford", "Farrowby", "Glenhart", "Hollowell", "Ironwick", "Juniper");
    private static final List<String> ADJECTIVES = List.of(
            "Amber", "Borrowed", "Crooked", "Distant", "Eleventh", "Frozen", "Gilded", "Hollow",
            "Idle", "Last", "Narrow", "Patient", "Quiet", "Salted", "Thawing", "Unmapped");
    private static final List<String> NOUNS = List.of(
            "Almanac", "Bridge", "Compass", "Estuary", "Ferry", "Glacier", "Harbor", "Island",
            "Kiln", "Lantern", "Meadow", "Orchard", "Quarry", "River", "Signal");

    private static final int LOANS = 80;
    private static final LocalDate FIRST_DUE_DATE = LocalDate.of(2025, 3, 1);

    private final EntityManager entities;
    private final TransactionTemplate transaction;

    SeedData(EntityManager entities, TransactionTemplate transaction) {
        this.entities = entities;
        this.transaction = transaction;
    }

    @Override
    public void afterSingletonsInstantiated() {
        transaction.executeWithoutResult(_ -> addLoans(addBooks(addAuthors()), addMembers()));
    }

    private List<Author> addAuthors() {
        List<Author> authors = new ArrayList<>();
        for (String name : pairs(GIVEN_NAMES, AUTHOR_SURNAMES)) {
            authors.add(save(new Author(name, 1920 + authors.size())));
        }
        return authors;
    }

    private List<Book> addBooks(List<Author> authors) {
        Genre[] genres = Genre.values();
        List<Book> books = new ArrayList<>();
        for (String title : pairs(ADJECTIVES, NOUNS)) {
            int n = books.size();
            Author author = authors.get(n % authors.size());
            int published = author.getBorn() + 25 + n % 31;
            books.add(save(new Book("The " + title, genres[n % genres.length], published, author)));
        }
        return books;
    }

    private List<Member> addMembers() {
        List<Member> members = new ArrayList<>();
        for (String name : pairs(GIVEN_NAMES, MEMBER_SURNAMES)) {
            String email = name.toLowerCase(Locale.ROOT).replace(' ', '.') + "@example.org";
            members.add(save(new Member(name, email)));
        }
        return members;
    }

    /** Lends the last books, which leaves the low ids free to try out. */
    private void addLoans(List<Book> books, List<Member> members) {
        for (int n = 0; n < LOANS; n++) {
            Book book = books.get(books.size() - 1 - n);
            save(new Loan(book, members.get(n % members.size()), FIRST_DUE_DATE.plusDays(n)));
        }
    }

    private <T> T save(T entity) {
        entities.persist(entity);
        return entity;
    }

    private static List<String> pairs(List<String> firsts, List<String> seconds) {
        return firsts.stream().flatMap(first -> seconds.stream().map(second -> first + " " + second)).toList();
    }
}
