// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0
package thaw.examples.library.loans;

import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.Positive;

/** A member's wish to have a book for some days. */
record LoanRequest(@NotNull @Positive Long bookId,
                   @NotNull @Positive Long memberId,
                   @NotNull @Positive @Max(60) Integer days) {
}
