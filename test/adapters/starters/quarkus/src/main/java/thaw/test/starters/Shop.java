// SPDX-License-Identifier: GPL-2.0-only

package thaw.test.starters;

import jakarta.inject.Inject;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import jakarta.transaction.Transactional;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;

/** Writes each purchase to PostgreSQL. */
@Path("/")
public class Shop {
    /** A row with nothing but its id. */
    @Entity(name = "sale")
    public static class Sale {
        @Id
        @GeneratedValue
        Long id;
    }

    @Inject
    EntityManager rows;

    @POST
    @Path("purchases")
    @Transactional
    public long buy() {
        Sale sale = new Sale();
        rows.persist(sale);
        return sale.id;
    }

    @GET
    @Path("counts")
    public String counts() {
        return "[" + rows.createQuery("select count(*) from sale", Long.class).getSingleResult() + "]";
    }
}
