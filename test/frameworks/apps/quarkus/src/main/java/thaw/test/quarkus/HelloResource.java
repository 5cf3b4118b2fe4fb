// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0
package thaw.test.quarkus;

import java.util.concurrent.atomic.AtomicLong;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;

/** Counts requests in the heap, so every restored copy goes on from the count at the checkpoint. */
@Path("/hello")
public class HelloResource {
    private final AtomicLong served = new AtomicLong();

    @GET
    @Produces(MediaType.TEXT_PLAIN)
    public String hello() {
        return "hello " + served.incrementAndGet();
    }
}
