// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0
package thaw.test.micronaut;

import java.util.concurrent.atomic.AtomicLong;

import io.micronaut.http.MediaType;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;

/** Counts requests in the heap, so every restored copy goes on from the count at the checkpoint. */
@Controller
class HelloController {
    private final AtomicLong served = new AtomicLong();

    @Get(uri = "/hello", produces = MediaType.TEXT_PLAIN)
    String hello() {
        return "hello " + served.incrementAndGet();
    }
}
