// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0
package thaw.examples.library.loans;

import java.time.LocalDate;

/** A loan as clients see it. */
record LoanView(long bookId, String title, long memberId, LocalDate due) {
    static LoanView of(Loan loan) {
        return new LoanView(loan.getBook().getId(), loan.getBook().getTitle(), loan.getBorrower().getId(),
                loan.getDue());
    }
}
