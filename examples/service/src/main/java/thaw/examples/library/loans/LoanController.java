// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0
package thaw.examples.library.loans;

import java.util.List;

import jakarta.validation.Valid;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** Puts the lending desk on the web. */
@RestController
class LoanController {
    private final LendingDesk desk;

    LoanController(LendingDesk desk) {
        this.desk = desk;
    }

    @PostMapping("/loans")
    LoanView lend(@Valid @RequestBody LoanRequest request) {
        return desk.lend(request.bookId(), request.memberId(), request.days());
    }

    @PostMapping("/books/{id}/return")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void takeBack(@PathVariable long id) {
        desk.takeBack(id);
    }

    @GetMapping("/members/{id}/loans")
    List<LoanView> loansOf(@PathVariable long id) {
        return desk.loansOf(id);
    }
}
