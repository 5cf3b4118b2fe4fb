// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0
package thaw.examples.library;

import java.io.Serial;

import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;

/** Answers 404 for an id that names nothing. */
public class NotFoundException extends ResponseStatusException {
    @Serial
    private static final long serialVersionUID = 1;

    public NotFoundException(String kind, long id) {
        super(HttpStatus.NOT_FOUND, "There is no " + kind + " " + id);
    }
}
